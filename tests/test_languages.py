"""Each language's forms of function, branch and test, and the kinds of fault that `cases/` shows."""

from pathlib import Path
from textwrap import dedent

import lizard_languages
import pytest
from conftest import by, measured, of_functions, scan

from codedefect.records.metrics import ALL_METRICS
from codedefect.records.scan import Skipped
from codedefect.risk.code_features import code_features
from codedefect.source.analysis import analyse
from codedefect.source.file import entry_for, source_file
from codedefect.source.graph.edges import EdgeType
from codedefect.source.languages import BY_SUFFIX, language_in
from codedefect.source.languages.table import without_grammar
from codedefect.workers import batches
from codedefect.workers.measurer import Measurer

TWINS = {
    "a.py": """
        def find(items, limit):
            total = 0  # café
            for item in items:
                if item > limit and total:
                    break
                elif item:
                    total += helper(item)
                else:
                    continue
            return total
        def helper(item):
            return item
        """,
    "a.go": """
        package p
        func find(items []int, limit int) int {
            total := 0 // café
            for _, item := range items {
                if item > limit && total > 0 {
                    break
                } else if item > 0 {
                    total += helper(item)
                } else {
                    continue
                }
            }
            return total
        }
        func helper(item int) int { return item }
        """,
    "a.rs": """
        fn find(items: &[i32], limit: i32) -> i32 {
            let mut total = 0; // café
            for item in items {
                if item > limit && total > 0 {
                    break;
                } else if item > 0 {
                    total += helper(item);
                } else {
                    continue;
                }
            }
            total
        }
        fn helper(item: i32) -> i32 { item }
        """,
    "a.rb": """
        def find(items, limit)
            total = 0 # café
            for item in items
                if item > limit && total
                    break
                elsif item
                    total += helper(item)
                else
                    next
                end
            end
            return total
        end
        def helper(item) = item
        """,
    "a.php": """
        <?php
        function find($items, $limit) {
            $total = 0; // café
            foreach ($items as $item) {
                if ($item > $limit && $total) {
                    break;
                } elseif ($item) {
                    $total += helper($item);
                } else {
                    continue;
                }
            }
            return $total;
        }
        function helper($item) { return $item; }
        """,
    "a.kt": """
        fun find(items: List<Int>, limit: Int): Int {
            var total = 0 // café
            for (item in items) {
                if (item > limit && total > 0) {
                    break
                } else if (item > 0) {
                    total += helper(item)
                } else {
                    continue
                }
            }
            return total
        }
        fun helper(item: Int) = item
        """,
    "a.swift": """
        func find(items: [Int], limit: Int) -> Int {
            var total = 0 // café
            for item in items {
                if item > limit && total > 0 {
                    break
                } else if item > 0 {
                    total += helper(item)
                } else {
                    continue
                }
            }
            return total
        }
        func helper(_ item: Int) -> Int { item }
        """,
    "a.scala": """
        def find(items: List[Int])(limit: Int): Int = {
            var total = 0 // café
            for (item <- items) {
                if (item > limit && total > 0) {
                    return total
                } else if (item > 0) {
                    total += helper(item)
                } else {
                    total = 0
                }
            }
            total
        }
        def helper(item: Int) = item
        """,
}
_BRACED = """
    %s
    %s find(%s) {
        %s total = 0; // café
        while (items) {
            if (items > limit && total) {
                break;
            } else if (items) {
                total += helper(items);
            } else {
                continue;
            }
        }
        return total;
    }
    %s helper(%s) { return 1; }
    %s
    """
_TYPED = ("int", "int items, int limit", "int", "int", "int item")
_UNTYPED = ("function", "items, limit", "let", "function", "item")
TWINS |= {f"a.{suffix}": _BRACED % ("", *_TYPED, "") for suffix in ("c", "cpp")}
TWINS |= {f"a.{suffix}": _BRACED % ("class A {", *_TYPED, "}") for suffix in ("java", "cs")}
TWINS |= {f"a.{suffix}": _BRACED % ("", *_UNTYPED, "") for suffix in ("js", "ts", "tsx")}
DART = """\
class Shop {
    // café
    int open(int a, int b) {
        return a > b ? 1 : "é".length;
    }
}
"""


@pytest.mark.parametrize("name", TWINS)
def test_one_function_measures_the_same_in_every_language(name):
    row = next(row for function, row in measured(name, TWINS[name]).items() if function.endswith("find"))
    wanted = {"cyclomatic": 5, "cognitive": 6, "nesting": 2, "parameters": 2, "essential": 3, "design": 3}
    assert {metric: row[metric] for metric in wanted} == wanted


@pytest.mark.parametrize("name", TWINS)
def test_every_language_has_every_kind_of_edge(name):
    source = dedent(TWINS[name]).encode()
    kinds = set(analyse(source, language_in(name, source)).graph.edges[2].tolist())
    assert kinds == set(range(EdgeType.COUNT)) - {EdgeType.RAISE}


@pytest.mark.parametrize("name", [*TWINS, "a.dart"])
def test_a_file_as_people_save_it_gives_the_same_numbers(name):
    text = dedent(TWINS.get(name, DART))
    variants = [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode(),
        text.encode("latin-1"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("    ", "\t").encode(),
    ]
    assert [measured(name, variant) for variant in variants] == [measured(name, text)] * len(variants)


FORMS = {
    "a.js": (
        """
        (function (root) {
          const pick = async x => x ? 1 : 2, other = function* named(a, b = 1, ...c) {};
          Shop.prototype.open = function () { items.forEach(item => { if (item) go(); }); };
          exports.close = ({a}, [b]) => a?.b?.(1) ?? b;
          const api = { get(a) {}, 'put-it': (a) => a && 1, inner: class { static #hide() {} field = () => 1 } };
          return <a onClick={() => go()}>{"}"} it's</a>;
        })(this);
        export default function () {}
        """,
        {
            "<anonymous>": (1, 1),
            "pick": (2, 1),
            "named": (1, 3),
            "Shop.open": (1, 0),
            "Shop.open.<forEach callback>": (2, 1),
            "close": (4, 2),
            "get": (1, 1),
            "put-it": (2, 1),
            "inner.#hide": (1, 0),
            "inner.field": (1, 0),
            "onClick": (1, 0),
            "default": (1, 0),
        },
    ),
    "a.ts": (
        """
        namespace N { export abstract class A<T> {
          constructor(private a: Map<string, T>, b?: number) {}
          abstract none(): void;
          @log() run(x: string): void;
          run<K, V>(x: Record<K, V> = <any>{}) { switch (x) { case 1: case 2: break; default: x ||= this.f?.(); } }
          handle = ((e: Event) => e) satisfies Handler;
        } }
        type F = (a: number) => T extends U ? 1 : 2;
        declare function outside(a: number): void;
        """,
        {"A.constructor": (1, 2), "A.run": (5, 1), "A.handle": (1, 1)},
    ),
    "a.rb": (
        """
        module Shop
          class Till < Base
            def self.open(a, b = 1, *c, d:, e: 1, **f, &g) = a&.b || 1
            def total=(value) # the setter
              @total ||= value unless value.nil?
              items.each { |item| raise "#{item ? 1 : 2}" if item }
              case value when 1, 2 then 3 when 4 then 5 else 6 end
            rescue KeyError
              note <<~TEXT
                def hidden; end
              TEXT
            end
            class << self
              def ==(other); end
            end
          end
        end
        """,
        {"Shop.Till.open": (3, 7), "Shop.Till.total=": (8, 1), "Shop.Till.==": (1, 1)},
    ),
    "a.php": (
        """
        <?php namespace Shop;
        interface Opens { function open(); }
        #[Entity] final class Till {
            public int $total { get => $this->sum ?? 0; }
            function __construct(private int $a, $b = 1, ...$c) { $f = fn($x) => $x ?: $a?->b; }
            static function kind($a) {
                try { return match ($a) { 1, 2 => 3, default => throw new E() }; } catch (A | B $e) {}
                if ($a): ?> <b>function hidden() {}</b> <?php elseif ($a or $b): endif;
            }
        }
        """,
        {"Till.total.get": (2, 0), "Till.__construct": (3, 3), "Till.kind": (6, 1)},
    ),
    "a.kt": (
        """
        interface Opens { fun open() }
        class Till(val size: Int) : Opens {
            init { require(size > 0 || spare) }
            constructor(a: Int, b: Int = 1) : this(a) { }
            val total: Int
                get() = items?.size ?: 0
            companion object { fun `make one`() = Till(1) }
            @Deprecated("") override fun <T> List<T>.kind(a: Int) = when (a) {
                1, 2 -> items.map { if (it) 1 else 2 }
                else -> try { 3 } catch (e: E) { 4 }
            }
        }
        """,
        {
            "Till.init": (2, 0),
            "Till.constructor": (1, 2),
            "Till.total.get": (3, 0),
            "Till.make one": (1, 0),
            "Till.kind": (4, 1),
        },
    ),
    "a.swift": (
        """
        protocol Opens { func open() }
        extension Till<Item> {
            var isEmpty: Bool { items?.isEmpty ?? true }
            var total: Int { get { 1 } set { if newValue > 0 { save() } } }
            init?(size: Int, spare: Int = 1) { guard size > 0 else { return nil } }
            subscript(at: Int) -> Int { at > 0 ? 1 : 2 }
            static func + (a: Till, b: Till) -> Till { a }
            func kind(of a: Int) throws {
                #if DEBUG
                print("/*")
                #endif
                switch a { case 1, 2 where b: break
                default: do { try items.forEach { go($0) } } catch { } }
            }
        }
        """,
        {
            "Till.isEmpty": (3, 0),
            "Till.total.get": (1, 0),
            "Till.total.set": (2, 0),
            "Till.init": (2, 2),
            "Till.subscript": (2, 1),
            "Till.+": (1, 2),
            "Till.kind": (4, 1),
        },
    ),
    "a.scala": (
        """
        trait Opens { def open(): Unit }
        object Till:
          def +(a: Int, b: Int = 1)(using c: Context) = for { x <- xs if x > a } yield x
          def kind(a: Any) =
            def inner = try go() catch { case e: E => 1 }
            a match
              case 1 | 2 if b => items.map(x => if x then 1 else 2)
              case _ => 3
        """,
        {"Till.+": (3, 3), "Till.kind": (4, 1), "Till.kind.inner": (2, 0)},
    ),
    "a.cu": ("__global__ void add(int *a) { if (a) run<<<1, 2>>>(a); }", {"add": (2, 1)}),
    "a.ino": ("void loop() { while (Serial.available()) read(); }", {"loop": (2, 0)}),
    "a.tsx": ("const List = <T,>({a}: P<T>) => <ul>{a && <li/>}</ul>;", {"List": (2, 1)}),
    "a.go": (
        """
        package p
        func (s *Store[K, V]) Put(a, b int, rest ...string) (n int, err error) {
            undo := func() { if a > 1_000 || b > 0 { return } }
            go func(int, string) {}(1, `"}`)
            select { case <-c: case v := <-d: default: }
            switch x.(type) { case int, string: }
            sort.Slice(rest, func(i, j int) bool { return '{' < j })
        }
        func (Store) Len() int { return 0 }
        func assembly(a int) int
        var hooks = Hooks{OnStop: func() {}}
        """,
        {
            "Store.Put": (4, 3),
            "Store.Put.undo": (3, 0),
            "Store.Put.<anonymous>": (1, 2),
            "Store.Put.<Slice callback>": (1, 2),
            "Store.Len": (1, 0),
            "OnStop": (1, 0),
        },
    ),
    "a.rs": (
        """
        trait Shape { fn area(&self) -> f64; fn twice(&self) -> f64 { 2.0 } }
        impl<'a, T: Clone> fmt::Display for crate::Wrap<'a, T> {
            async fn fmt(&self, f: &mut Map<K, V>) -> Result<()> {
                /* /* nested */ fn hidden() {} */
                let Some(x) = go()? else { return Err('{') };
                let both = |a, b| a || b;
                fn inner() { 'outer: while let Some(_) = r#"}"# { continue 'outer; } }
                match x { 1 | 2 if both(x, x) => 1, None => 2, _ => 3 }
            }
        }
        cfg_net! {
            pub fn bind(port: u16) {}
        }
        """,
        {"Shape.twice": (1, 1), "Wrap.fmt": (7, 2), "Wrap.fmt.inner": (2, 0), "bind": (1, 1)},
    ),
    "a.cs": (
        """
        namespace Shop;
        public record Item(int Price) {
            public int Auto { get; init; }
            public int Half => Price > 1 ? Price / 2 : 0;
            public int Full { get { return a?.b ?? 1; } set => x = value; }
            public int this[int i] => i;
            public static Item operator +(Item a, Item b) => a;
            ~Item() {}
            async Task<T> Run<T>(Dictionary<int, T> a, int b = 1, params int[] rest) where T : new() {
                int Local(int c) => c switch { > 1 when b > 0 => 1, _ => 0 };
                try { rest.Where(x => x > 1 && x < 9); } catch (E) when (b > 0) { Log(@"\\", $"{{{b}"); }
        #if NEW
                if (b > 1) {
        #else
                if (b > 2) {
        #endif
                }
            }
        }
        """,
        {
            "Item.Half": (2, 0),
            "Item.Full.get": (3, 0),
            "Item.Full.set": (1, 0),
            "Item.this": (1, 1),
            "Item.operator +": (1, 2),
            "Item.~Item": (1, 0),
            "Item.Run": (5, 3),
            "Item.Run.Local": (3, 1),
        },
    ),
    "a.c": (
        """
        #define TWICE(x) do { /* again */ \\
            if (x) x; } while (0)
        API_EXPORT NONNULL(1) static int first(void) { return '}' + sizeof("/*"); }
        WRAPPED(int) second(int (*callback)(int, int), ...) {
            list_for_each(item, list) { goto out; }
            out: return 0;
        }
        int (*third(int a))(char, char) { return 0; }
        void *WINAPI fourth(a, b) int a; int b;
        { switch (a) { case 1: case 2: default: ; } }
        int declared(int a);
        #if 0
        int dead(void) { it's not code }
        #elif defined(A)
        int on_a(void) { return 1; }
        #else
        int on_b(void) { return 2; }
        #endif
        #ifdef WIDE
        int split(long a)
        #else
        int split(int a, int b)
        #endif
        { return a; }
        """,
        {
            "first": (1, 0),
            "second": (2, 2),
            "third": (1, 1),
            "fourth": (3, 2),
            "on_a": (1, 0),
            "on_b": (1, 0),
            "split": (1, 1),
        },
    ),
    "a.cpp": (
        """
        BEGIN_NAMESPACE
        namespace shop {
        class API_EXPORT Till : public Base {
          Q_OBJECT
         public:
          Till(std::map<int, int>&& a, int b = 1) : a(a) {}
          ~Till() {}
          Till(Till&&) = default;
          bool operator()(int a) const NOEXCEPT { return a and R"x(})")x"; }
          operator bool() const { return true; }
          bool operator<(Till b) { return 1'000 < 2; }
        };
        template <class T> T& Box<T>::get(T&& a) try {
          for (auto& x : a) each([&](int y) { return y ? 1 : 2; });
        } catch (...) {}
        }
        """,
        {
            "Till.Till": (1, 2),
            "Till.~Till": (1, 0),
            "Till.operator()": (2, 1),
            "Till.operator bool": (1, 0),
            "Till.operator<": (1, 1),
            "Box.get": (4, 1),
        },
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_of_function_with_their_mccabe_numbers_and_parameters(name):
    source, expected = FORMS[name]
    rows = measured(name, source)
    assert {function: (row["cyclomatic"], row["parameters"]) for function, row in rows.items() if function} == expected


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.js", "function f(a, b = 1, ...c) {}"),
        ("a.ts", "function f(a: A, b?: B, c = 1, ...d: D[]) {}"),
        ("a.go", "package p\nfunc f(a int, b ...int) {}"),
        ("a.c", "int f(int a, ...) {}"),
        ("a.cpp", "int f(int a, int b = 1, ...) {}"),
        ("a.cs", "void f(int a, int b = 1, params int[] c) {}"),
    ],
)
def test_parameters_that_a_caller_may_leave_out(name, source):
    assert of_functions("required_parameters", name, source) == {"f": 1}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.js", "for (const a of b) if (a) save(a, 1);"),
        ("a.ts", "for (const a of b) if (a) save(a, 1);"),
        ("a.cs", "foreach (var a in b) if (a) Save(a, 1);"),
        ("a.rb", "while a\n  save(a, 1) if a\nend\n"),
    ],
)
def test_a_script_without_functions_has_numbers(name, source):
    rows = measured(name, source)
    assert (list(rows), rows[""]["cyclomatic"]) == ([""], 3)
    assert rows[""]["halstead_volume"] > 0


@pytest.mark.parametrize(("suffix", "functions"), [("c", []), ("cpp", []), ("js", ["shown"]), ("cs", ["shown"])])
def test_a_backslash_carries_a_comment_on_only_where_the_language_says_so(suffix, functions):
    head = "function" if suffix == "js" else "void"
    source = f"// it's C:\\\n{head} shown() {{}}\n/* \" */ {head} after() {{}}\n"
    assert list(measured(f"a.{suffix}", source)) == ["", *functions, "after"]


def test_arms_that_each_open_a_brace_leave_the_function_whole():
    source = """\
        int gate(int v) {
        #ifdef A
          if (v) {
        #else
          if (!v) {
        #endif
          }
        #if B
          if (v) v++;
        #else
          if (v) v--;
        #endif
        }
        """
    row = measured("a.c", source)["gate"]
    assert (row["span"], row["lines"], row["cyclomatic"]) == ((1, 13), 13, 4)


def test_a_header_is_c_or_cpp_by_its_text():
    assert language_in("a.h", b"/* a class of this */\nstruct class { int new; };\n").name == "C"
    assert language_in("a.h", b"#pragma once\nclass A {\n public:\n  int f() { return 1; }\n};\n").name == "C++"
    assert list(measured("a.h", "namespace a {\ninline int f() { return 1; }\n}\n")) == ["", "f"]


def test_a_line_with_a_callback_counts_for_both_functions():
    source = "function f(a) {\n  return a.map(x => x);\n}\n"
    assert {name: row["lines"] for name, row in measured("a.js", source).items()} == {
        "": 3,
        "f": 3,
        "f.<map callback>": 1,
    }


def test_tests_within_rust_code_are_left_out_unless_asked_for(repo):
    source = """\
        #[cfg(not(test))]
        fn real() { let text = "#[cfg(test)]"; }

        #[cfg(test)]
        // Checks.
        #[allow(unused)]
        mod tests {
            fn helper() { if a { } }
        }
        #[tokio::test]
        async fn alone() {}
        fn after() {}
        """
    repo.commit("Start", {"src/lib.rs": source})
    whole = measured("lib.rs", source)[""]
    assert (whole["lines"], whole["comment_lines"], whole["blank_lines"], whole["cyclomatic"]) == (3, 0, 1, 1)
    assert set(by("name", scan()["functions"])) == {"real", "after"}
    assert set(by("name", scan("--include-tests")["functions"])) == {"real", "helper", "alone", "after"}


def test_what_each_ecosystem_says_in_a_header(repo):
    heads = {
        "a.go": "// Code generated by stringer. DO NOT EDIT.",
        "a.cs": "// <auto-generated />",
        "a.rs": "/* automatically generated by rust-bindgen 0.69 */",
        "a.c": "/* A Bison parser, made by GNU Bison 3.8.  */",
        "a.ts": "// @generated by protoc-gen-es",
    }
    repo.commit("Start", {name: f"{head}\n{dedent(TWINS[name])}" for name, head in heads.items()})
    assert {item["path"]: item["reason"] for item in scan()["skipped"]} == dict.fromkeys(heads, "generated")


def test_every_suffix_that_lizard_reads_has_a_language():
    assert {f".{suffix.lower()}" for reader in lizard_languages.languages() for suffix in reader.ext} <= set(BY_SUFFIX)


def test_a_language_without_a_grammar_is_scored_and_marked(repo):
    repo.commit("Start", {"Shop.dart": DART, "a.py": TWINS["a.py"]})
    repo.edit("Shop.dart", "a > b", "a >= b")
    repo.commit("Fix the bound")
    report = scan()
    files, function = by("path", report["files"]), by("path", report["functions"])["Shop.dart"]
    assert (files["Shop.dart"]["parser"], files["a.py"]["parser"]) == ("lizard", "tree-sitter")
    assert (function["start_line"], function["end_line"], function["history"]["fixes"]) == (3, 5, 1)
    assert 0 < function["risk"] <= files["Shop.dart"]["risk"] < 1
    assert (function["metrics"]["cyclomatic"], function["metrics"]["parameters"]) == (2, 2)
    assert files["Shop.dart"]["metrics"]["comment_lines"] == 1
    assert not {"nesting", "cognitive", "halstead_effort"} & set(function["metrics"])


def test_no_comment_makes_lizard_drop_a_function():
    source = "// Reads GENERATED CODE.\nfn a() void {\n// #lizard forgives\n}\nfn b() void {}\n"
    assert list(measured("a.zig", source)) == ["", "a", "b"]


def test_a_token_that_lizard_makes_up_is_not_taken_for_a_later_one():
    source = 'def greet(name) {\n  "hello ${name}"\n}\n\ndef clamp(n) {\n  n\n}\n\ndef blank() {\n  ""\n}\n'
    assert of_functions("span", "a.groovy", source) == {"greet": (1, 3), "clamp": (5, 7), "blank": (9, 11)}
    ruby = (Path(__file__).parent / "cases/syntax/interpolation_then_empty.rb").read_bytes()
    starts, ends = analyse(ruby, without_grammar(language_in("a.rb", ruby))).spans()
    assert (starts[1:].tolist(), ends[1:].tolist()) == ([1, 5, 10], [3, 8, 12])


@pytest.mark.parametrize("name", [*TWINS, "a.jsx"])
def test_files_give_the_same_metrics_and_graph_together_as_alone(name, tmp_path, monkeypatch):
    plain = dedent(TWINS.get(name, TWINS["a.js"]))
    comment = {"a.py": "#", "a.rb": "#", "a.php": "<?php //"}.get(name, "//")
    forms = dedent(FORMS.get(name, [plain])[0])
    texts = [
        f"\n\n{plain}\n{comment} codedefect: ignore[complexity]\n\n",
        "",
        forms,
        f"{comment} only",
        plain.strip(),
        plain[:200],
        forms,
    ]
    measurer = Measurer(tmp_path, ALL_METRICS)
    files = [source_file(entry_for(f"{number}{name}"), text.encode()) for number, text in enumerate(texts)]

    def split(analysis):
        pairs = zip(measurer.split(analysis), code_features(analysis), strict=True)
        return [measured and (measured, facts.to_bytes()) for measured, facts in pairs]

    def analyse_alone(source, *rest):
        assert source in (files[1].text, files[3].text)  # only those without code leave their batch
        return analyse(source, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(batches, "_SMALL_BYTES", -1)
        alone = batches.analyse_files(files, split)
    assert [outcome.reason for outcome in alone if isinstance(outcome, Skipped)] == ["no code"] * 2
    monkeypatch.setattr(batches, "analyse", analyse_alone)
    assert batches.analyse_files(files, split) == alone


@pytest.mark.parametrize(
    ("name", "source", "required"),
    [
        ("a.rb", "def f(a, b = 1, *c, d:, e: 1, &g); end", 2),
        ("a.php", "<?php function f($a, $b = 1, ...$c) {}", 1),
        ("a.kt", "fun f(a: Int, b: Int = 1, c: Int) {}", 2),
        ("a.swift", "func f(a: Int, b: Int = 1, c: Int...) {}", 1),
        ("a.scala", "def f(a: Int, b: Int = 1)(c: Int) = 1", 2),
    ],
)
def test_required_parameters(name, source, required):
    assert of_functions("required_parameters", name, source) == {"f": required}


@pytest.mark.parametrize(
    ("condition", "runs"),
    [
        ("a || b && c || d", 3),
        ("a && (b && c)", 1),
        ("a && (b || c) && d", 3),
        ("a && !(b && c)", 2),
        ("f(a && b) && c", 2),
    ],
)
@pytest.mark.parametrize("name", ["a.ts", "a.rb", "a.kt", "a.swift", "a.scala"])
def test_each_run_of_a_logical_operator_costs_one(name, condition, runs):
    assert measured(name, f"x = {condition}")[""]["cognitive"] == runs


def test_a_loop_macro_before_an_if_leaves_both():
    source = "int f(void) {\n  TAILQ_FOREACH(cell, &cells, entry)\n    if (cell) n++;\n}\n"
    assert of_functions("cyclomatic", "a.c", source) == {"f": 3}
