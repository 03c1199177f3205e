<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="96" lines-covered="65" line-rate="0.677" branches-valid="19" branches-covered="13" branch-rate="0.6842" timestamp="1799476359061" complexity="0" version="0.1">
  <sources>
    <source>/builds/shop</source>
  </sources>
  <packages>
    <package name="src" line-rate="0.4857" branch-rate="0.5714">
      <classes>
        <class name="cart.js" filename="src/cart.js" line-rate="0.4857" branch-rate="0.5714">
          <methods>
            <method name="subtotal" hits="1" signature="()V">
              <lines>
                <line number="3" hits="1"/>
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
            <line number="1" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="4" hits="1" branch="false"/>
            <line number="5" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="6" hits="1" branch="false"/>
            <line number="7" hits="1" branch="false"/>
            <line number="8" hits="1" branch="false"/>
            <line number="9" hits="1" branch="false"/>
            <line number="10" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="11" hits="1" branch="true" condition-coverage="0% (0/2)"/>
            <line number="12" hits="0" branch="false"/>
            <line number="13" hits="0" branch="false"/>
            <line number="14" hits="0" branch="false"/>
            <line number="15" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="16" hits="1" branch="false"/>
            <line number="17" hits="1" branch="false"/>
            <line number="18" hits="1" branch="false"/>
            <line number="19" hits="0" branch="false"/>
            <line number="20" hits="0" branch="false"/>
            <line number="21" hits="0" branch="false"/>
            <line number="22" hits="0" branch="false"/>
            <line number="23" hits="0" branch="false"/>
            <line number="24" hits="0" branch="false"/>
            <line number="25" hits="0" branch="false"/>
            <line number="26" hits="0" branch="false"/>
            <line number="27" hits="0" branch="false"/>
            <line number="28" hits="0" branch="false"/>
            <line number="29" hits="0" branch="false"/>
            <line number="30" hits="0" branch="false"/>
            <line number="31" hits="0" branch="false"/>
            <line number="32" hits="0" branch="false"/>
            <line number="33" hits="0" branch="false"/>
            <line number="34" hits="1" branch="false"/>
            <line number="35" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="src.billing" line-rate="0.6764" branch-rate="0.6666">
      <classes>
        <class name="util.js" filename="src/billing/util.js" line-rate="0.6764" branch-rate="0.6666">
          <methods>
            <method name="tax" hits="1" signature="()V">
              <lines>
                <line number="8" hits="1"/>
              </lines>
            </method>
            <method name="percent" hits="1" signature="()V">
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
            <line number="1" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="1" branch="false"/>
            <line number="4" hits="1" branch="false"/>
            <line number="5" hits="1" branch="false"/>
            <line number="6" hits="1" branch="false"/>
            <line number="7" hits="1" branch="false"/>
            <line number="8" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="9" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="10" hits="1" branch="false"/>
            <line number="11" hits="0" branch="false"/>
            <line number="12" hits="0" branch="false"/>
            <line number="13" hits="1" branch="false"/>
            <line number="14" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="15" hits="0" branch="false"/>
            <line number="16" hits="0" branch="false"/>
            <line number="17" hits="1" branch="false"/>
            <line number="18" hits="1" branch="false"/>
            <line number="19" hits="1" branch="false"/>
            <line number="20" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="21" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="22" hits="0" branch="false"/>
            <line number="23" hits="0" branch="false"/>
            <line number="24" hits="0" branch="false"/>
            <line number="25" hits="0" branch="false"/>
            <line number="26" hits="0" branch="false"/>
            <line number="27" hits="0" branch="false"/>
            <line number="28" hits="0" branch="false"/>
            <line number="29" hits="1" branch="false"/>
            <line number="30" hits="1" branch="false"/>
            <line number="31" hits="1" branch="false"/>
            <line number="32" hits="1" branch="false"/>
            <line number="33" hits="1" branch="false"/>
            <line number="34" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="src.shipping" line-rate="0.9259000000000001" branch-rate="0.8332999999999999">
      <classes>
        <class name="util.js" filename="src/shipping/util.js" line-rate="0.9259000000000001" branch-rate="0.8332999999999999">
          <methods>
            <method name="Parcel" hits="1" signature="()V">
              <lines>
                <line number="4" hits="1"/>
              </lines>
            </method>
            <method name="get heavy" hits="1" signature="()V">
              <lines>
                <line number="8" hits="1"/>
              </lines>
            </method>
            <method name="empty" hits="0" signature="()V">
              <lines>
                <line number="12" hits="0"/>
              </lines>
            </method>
            <method name="byWeight" hits="1" signature="()V">
              <lines>
                <line number="17" hits="1"/>
              </lines>
            </method>
            <method name="postage" hits="1" signature="()V">
              <lines>
                <line number="21" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="1" branch="false"/>
            <line number="4" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="5" hits="1" branch="false"/>
            <line number="6" hits="1" branch="false"/>
            <line number="7" hits="1" branch="false"/>
            <line number="8" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="9" hits="1" branch="false"/>
            <line number="10" hits="1" branch="false"/>
            <line number="11" hits="1" branch="false"/>
            <line number="12" hits="1" branch="false"/>
            <line number="13" hits="0" branch="false"/>
            <line number="14" hits="0" branch="false"/>
            <line number="15" hits="1" branch="false"/>
            <line number="16" hits="1" branch="false"/>
            <line number="17" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="18" hits="1" branch="false"/>
            <line number="19" hits="1" branch="false"/>
            <line number="20" hits="1" branch="false"/>
            <line number="21" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="22" hits="1" branch="false"/>
            <line number="23" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="24" hits="1" branch="false"/>
            <line number="25" hits="1" branch="false"/>
            <line number="26" hits="1" branch="false"/>
            <line number="27" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
