//! One walk over a tree, and the bookkeeping that every language shares.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::{
    Callable, Definition, Import, ImportStyle, Kind, Lines, Outline, SyntaxError, TestCase,
};

/// The most that is kept of any one name, type or signature.
const MAX_TEXT_BYTES: usize = 400;

/// Words that mark a function as one that can fail a test, at the start of any word of its name.
const ASSERTING_WORDS: [&str; 12] = [
    "assert", "expect", "should", "verif", "check", "fail", "raises", "throws", "must", "snapshot",
    "panic", "ensure",
];

/// Assertions that hold whatever the code does, in lower case and without spaces.
const TAUTOLOGIES: [&str; 13] = [
    "asserttrue",
    "assert1",
    "assert(true)",
    "assert!(true)",
    "assert.ok(true)",
    "asserttrue(true)",
    "assert.true(true)",
    "assert.true(t,true)",
    "assert.istrue(true)",
    "self.asserttrue(true)",
    "expect(true)",
    "expect(1)",
    "assert_eq!(1,1)",
];

/// Most of a file is function bodies, and the walk enters only the parts of them that show one of these.
pub(crate) struct Signs {
    /// Of everything but calls that the language's reader looks for inside a function.
    pub in_bodies: &'static [&'static str],
    /// Of a test case anywhere in the file. Without one, calls are of no interest.
    pub of_tests: &'static [&'static str],
}

const SIGNS_OF_CALLS: [&str; 6] = ["(", "!", "assert", "throw", "raise", "should"];

/// What surrounds the node being visited. A new scope starts as a copy of the one around it.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    end_byte: usize,
    /// The innermost type, module or suite.
    pub owner: Option<String>,
    /// Inside something that other modules cannot see.
    pub hidden: bool,
    /// Members are public without saying so, as in an interface.
    pub public_members: bool,
    pub in_function: bool,
    /// Inside something that copes with a missing import.
    pub guarded: bool,
    pub skipped: Option<usize>,
    pub focused: Option<usize>,
    test: Option<usize>,
    /// The named function whose calls are being recorded.
    helper: Option<usize>,
}

struct Call<'s> {
    name: &'s str,
    lines: Lines,
    asserts: bool,
    test: Option<usize>,
    helper: Option<usize>,
}

pub(crate) struct Reader<'s> {
    source: &'s str,
    pub outline: Outline,
    file_scope: Scope,
    scopes: Vec<Scope>,
    helpers: Vec<&'s str>,
    calls: Vec<Call<'s>>,
    /// Each test inside another, with the one around it.
    subtests: Vec<(usize, usize)>,
    /// Where the language's [`Signs`] stand, in order.
    signs: Vec<usize>,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s str, signs: &Signs) -> Self {
        let calls = if signs.of_tests.iter().any(|sign| source.contains(sign)) {
            &SIGNS_OF_CALLS[..]
        } else {
            &[]
        };
        let places = signs
            .in_bodies
            .iter()
            .chain(calls)
            .flat_map(|sign| memchr::memmem::find_iter(source.as_bytes(), sign.as_bytes()));
        let mut signs: Vec<usize> = places.collect();
        signs.sort_unstable();
        Self {
            source,
            signs,
            outline: Outline::default(),
            file_scope: Scope::default(),
            scopes: Vec::new(),
            helpers: Vec::new(),
            calls: Vec::new(),
            subtests: Vec::new(),
        }
    }

    /// Reads a whole file with [`Self::visit_all`].
    pub fn walk<'t>(
        mut self,
        root: Node<'t>,
        visit: impl FnMut(&mut Self, Node<'t>, &[Node<'t>]),
    ) -> Outline {
        self.visit_all(root, visit);
        self.finish(root)
    }

    /// Shows `visit` each named node, parents first, with its ancestors from the root down.
    pub fn visit_all<'t>(
        &mut self,
        root: Node<'t>,
        mut visit: impl FnMut(&mut Self, Node<'t>, &[Node<'t>]),
    ) {
        let mut cursor = root.walk();
        let mut ancestors = Vec::new();
        let (has_errors, mut error_end) = (root.has_error(), 0);
        loop {
            let node = cursor.node();
            if has_errors
                && (node.is_error() || node.is_missing())
                && node.start_byte() >= error_end
            {
                error_end = node.end_byte();
                let message = if node.is_missing() {
                    format!("expected `{}`", node.kind())
                } else {
                    "unexpected text".into()
                };
                self.error(node, message);
            }
            let mut is_worth_entering = false;
            if node.is_named() {
                while self.scopes.last().is_some_and(|scope| scope.end_byte <= node.start_byte()) {
                    self.scopes.pop();
                }
                visit(self, node, &ancestors);
                is_worth_entering = !self.scope().in_function || self.shows_sign(node);
            }
            if (is_worth_entering || has_errors && node.has_error()) && cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                ancestors.pop();
            }
        }
    }

    fn shows_sign(&self, node: Node) -> bool {
        let start = node.start_byte();
        self.signs
            .get(self.signs.partition_point(|&at| at < start))
            .is_some_and(|&at| at < node.end_byte())
    }

    fn finish(mut self, root: Node) -> Outline {
        // A missing token that the grammar hides, such as a statement's end, has no node of its own.
        if root.has_error() && self.outline.errors.is_empty() {
            let mut culprit = root;
            while let Some(child) = children(culprit).find(Node::has_error) {
                culprit = child;
            }
            self.error(culprit, "something is missing".into());
        }
        if !self.outline.tests.is_empty() {
            self.credit_assertions();
        }
        self.outline
    }

    fn credit_assertions(&mut self) {
        let mut callers: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut pending = Vec::new();
        for (call, helper) in
            self.calls.iter().filter_map(|call| Some((call, self.helpers[call.helper?])))
        {
            if call.asserts {
                pending.push(helper)
            } else {
                callers.entry(call.name).or_default().push(helper)
            }
        }
        let mut asserting = HashSet::new();
        while let Some(helper) = pending.pop() {
            asserting.insert(helper);
            pending.extend(callers.remove(helper).unwrap_or_default());
        }
        let local: HashSet<&str> = self.helpers.iter().copied().collect();
        let tests = &mut self.outline.tests;
        for (call, test) in self.calls.iter().filter_map(|call| Some((call, call.test?))) {
            if call.asserts || asserting.contains(call.name) {
                tests[test].assertions.push(call.lines);
            } else if !local.contains(call.name) {
                tests[test].calls.insert(call.name.to_owned());
            }
        }
        for &(inner, outer) in &self.subtests {
            let lines = tests[inner].lines;
            tests[outer].assertions.push(lines);
        }
    }

    pub fn source(&self) -> &'s str {
        self.source
    }

    pub fn text(&self, node: Node) -> &'s str {
        self.slice(node.start_byte(), node.end_byte())
    }

    fn slice(&self, start: usize, end: usize) -> &'s str {
        let end = self.source.floor_char_boundary(end.min(start + MAX_TEXT_BYTES));
        self.source.get(start..end).unwrap_or_default()
    }

    /// The text of a field, or nothing when the node lacks it.
    pub fn field(&self, node: Node, field: &str) -> &'s str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn scope(&self) -> &Scope {
        self.scopes.last().unwrap_or(&self.file_scope)
    }

    /// Opens a scope that lasts to the end of `node`.
    pub fn enter(&mut self, node: Node) -> &mut Scope {
        let scope = Scope { end_byte: node.end_byte(), ..self.scope().clone() };
        self.scopes.push_mut(scope)
    }

    pub fn enter_type(&mut self, node: Node, name: &str, public: bool) -> &mut Scope {
        let scope = self.enter(node);
        scope.owner = Some(name.to_owned());
        scope.hidden |= !public;
        scope.public_members = false;
        scope
    }

    /// Opens a function's scope. A test that calls it by `name` is credited with its assertions.
    pub fn enter_function(&mut self, node: Node, name: &'s str) {
        let helper = (!name.is_empty() && self.scope().helper.is_none()).then(|| {
            self.helpers.push(name);
            self.helpers.len() - 1
        });
        let scope = self.enter(node);
        scope.in_function = true;
        scope.helper = scope.helper.or(helper);
    }

    /// Records a test case and opens its scope.
    pub fn enter_test(&mut self, node: Node, case: TestCase) {
        let around = self.scope().clone();
        let index = self.outline.tests.len();
        self.subtests.extend(around.test.map(|outer| (index, outer)));
        let (skipped, focused) = (case.skipped.or(around.skipped), case.focused.or(around.focused));
        self.outline.tests.push(TestCase { suite: around.owner, skipped, focused, ..case });
        let scope = self.enter(node);
        (scope.test, scope.in_function, scope.skipped, scope.focused) =
            (Some(index), true, skipped, focused);
    }

    pub fn in_test(&self) -> bool {
        self.scope().test.is_some()
    }

    /// `node` skips the test that it is in or, outside any function, every test after it in its scope.
    pub fn skip(&mut self, node: Node) {
        let line = lines(node).start;
        if let Some(test) = self.scope().test {
            self.outline.tests[test].skipped.get_or_insert(line);
        } else if !self.scope().in_function {
            self.scopes.last_mut().unwrap_or(&mut self.file_scope).skipped.get_or_insert(line);
        }
    }

    pub fn call(&mut self, node: Node, name: &'s str, asserts: bool) {
        let Scope { test, helper, .. } = *self.scope();
        if (test.is_some() || helper.is_some()) && !(asserts && is_tautology(self.text(node))) {
            self.calls.push(Call { name, lines: lines(node), asserts, test, helper });
        }
    }

    /// Records a definition, unless it is local to a function. The signature runs from `node` to `body`.
    pub fn define(
        &mut self,
        node: Node,
        body: Option<Node>,
        name: &str,
        kind: Kind,
        public: bool,
    ) -> Option<&mut Definition> {
        let scope = self.scope();
        if scope.in_function || name.is_empty() {
            return None;
        }
        let is_annotation = |child: &Node| matches!(child.kind(), "attribute_list" | "decorator");
        let start =
            node.children(&mut node.walk()).find(|child| !is_annotation(child)).unwrap_or(node);
        let head =
            self.slice(start.start_byte(), body.map_or(node.end_byte(), |body| body.start_byte()));
        let head = if body.is_none() && kind != Kind::Function {
            head.lines().next().unwrap_or_default()
        } else {
            head
        };
        let definition = Definition {
            name: name.to_owned(),
            owner: scope.owner.clone(),
            alias: None,
            kind,
            lines: lines(node),
            top_level: scope.owner.is_none(),
            exported: !scope.hidden && (public || scope.public_members),
            signature: head.split_whitespace().collect::<Vec<_>>().join(" "),
            callable: (kind == Kind::Function).then(Callable::default),
        };
        Some(self.outline.definitions.push_mut(definition))
    }

    pub fn import(&mut self, node: Node, module: &str, style: ImportStyle) -> &mut Import {
        let guarded = self.scope().guarded;
        self.outline.imports.push_mut(Import {
            module: module.to_owned(),
            names: Vec::new(),
            lines: lines(node),
            style,
            guarded,
        })
    }

    pub fn string_literal(&mut self, node: Node) {
        let lines = lines(node);
        if lines.end > lines.start {
            self.outline.text_blocks.push(lines);
        }
    }

    pub fn error(&mut self, node: Node, message: String) {
        self.outline.errors.push(SyntaxError { lines: lines(node), message });
    }
}

pub(crate) fn lines(node: Node) -> Lines {
    let (start, end) = (node.start_position(), node.end_position());
    let ends_after_newline = end.column == 0 && end.row > start.row;
    Lines { start: start.row + 1, end: end.row + usize::from(!ends_after_newline) }
}

/// The named children, comments aside.
pub(crate) fn children<'t>(node: Node<'t>) -> std::vec::IntoIter<Node<'t>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra() || child.is_error())
        .collect::<Vec<_>>()
        .into_iter()
}

pub(crate) fn field_children<'t>(node: Node<'t>, field: &str) -> std::vec::IntoIter<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

/// The first child of a kind, which may be a keyword.
pub(crate) fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// Without spaces and trailing commas, so that reformatting changes nothing.
pub(crate) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<String>().replace(",)", ")").replace(",>", ">")
}

/// What follows the last `.` or `::`.
pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit(['.', ':']).next().unwrap_or(path).trim()
}

pub(crate) fn sounds_like_assertion(name: &str) -> bool {
    let bytes = name.as_bytes();
    let starts_word = |at: usize| {
        at == 0 || bytes[at].is_ascii_uppercase() || !bytes[at - 1].is_ascii_alphabetic()
    };
    (0..bytes.len()).filter(|&at| starts_word(at)).any(|at| {
        let starts_with = |word: &&str| {
            bytes[at..]
                .get(..word.len())
                .is_some_and(|head| head.eq_ignore_ascii_case(word.as_bytes()))
        };
        ASSERTING_WORDS.iter().any(starts_with)
    })
}

fn is_tautology(assertion: &str) -> bool {
    assertion.len() < 30 && TAUTOLOGIES.contains(&squeeze(assertion).to_ascii_lowercase().as_str())
}
