<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="29" lines-covered="18" line-rate="0.6206" branches-valid="12" branches-covered="6" branch-rate="0.5" timestamp="1799476361368" complexity="0" version="0.1">
  <sources>
    <source>/builds/shop</source>
  </sources>
  <packages>
    <package name="src" line-rate="0.5" branch-rate="0.5">
      <classes>
        <class name="cart.js" filename="src/cart.js" line-rate="0.5" branch-rate="0.5">
          <methods>
            <method name="subtotal" hits="1" signature="()V">
              <lines>
                <line number="3" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_1)" hits="2" signature="()V">
              <lines>
                <line number="5" hits="2"/>
              </lines>
            </method>
            <method name="discount" hits="1" signature="()V">
              <lines>
                <line number="10" hits="1"/>
              </lines>
            </method>
            <method name="receipt" hits="0" signature="()V">
              <lines>
                <line number="19" hits="0"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="4" hits="1" branch="false"/>
            <line number="5" hits="2" branch="false"/>
            <line number="11" hits="1" branch="true" condition-coverage="50% (2/4)"/>
            <line number="12" hits="0" branch="false"/>
            <line number="13" hits="0" branch="false"/>
            <line number="15" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="16" hits="1" branch="false"/>
            <line number="20" hits="0" branch="false"/>
            <line number="23" hits="0" branch="false"/>
            <line number="24" hits="0" branch="false"/>
            <line number="32" hits="0" branch="false"/>
            <line number="35" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="src.billing" line-rate="0.6363" branch-rate="0.5">
      <classes>
        <class name="util.js" filename="src/billing/util.js" line-rate="0.6363" branch-rate="0.5">
          <methods>
            <method name="tax" hits="1" signature="()V">
              <lines>
                <line number="8" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_1)" hits="1" signature="()V">
              <lines>
                <line number="9" hits="1"/>
              </lines>
            </method>
            <method name="exempt" hits="0" signature="()V">
              <lines>
                <line number="10" hits="0"/>
              </lines>
            </method>
            <method name="refund" hits="1" signature="()V">
              <lines>
                <line number="20" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="3" hits="1" branch="false"/>
            <line number="9" hits="1" branch="false"/>
            <line number="11" hits="0" branch="false"/>
            <line number="14" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="15" hits="0" branch="false"/>
            <line number="17" hits="1" branch="false"/>
            <line number="21" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="22" hits="0" branch="false"/>
            <line number="25" hits="0" branch="false"/>
            <line number="30" hits="1" branch="false"/>
            <line number="34" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="src.shipping" line-rate="0.8332999999999999" branch-rate="0.5">
      <classes>
        <class name="util.js" filename="src/shipping/util.js" line-rate="0.8332999999999999" branch-rate="0.5">
          <methods>
            <method name="(anonymous_0)" hits="1" signature="()V">
              <lines>
                <line number="4" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_1)" hits="1" signature="()V">
              <lines>
                <line number="8" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_2)" hits="0" signature="()V">
              <lines>
                <line number="12" hits="0"/>
              </lines>
            </method>
            <method name="byWeight" hits="1" signature="()V">
              <lines>
                <line number="17" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_4)" hits="0" signature="()V">
              <lines>
                <line number="18" hits="0"/>
              </lines>
            </method>
            <method name="postage" hits="1" signature="()V">
              <lines>
                <line number="21" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="5" hits="1" branch="false"/>
            <line number="9" hits="1" branch="false"/>
            <line number="13" hits="0" branch="false"/>
            <line number="18" hits="1" branch="false"/>
            <line number="22" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="27" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
