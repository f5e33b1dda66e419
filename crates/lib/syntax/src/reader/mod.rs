//! One walk over a tree, and the bookkeeping that every language shares.

mod calls;
mod nodes;

use tree_sitter::Node;

pub(crate) use self::calls::sounds_like_assertion;
use self::calls::{Call, Calls, is_tautology};
pub(crate) use self::nodes::{
    child_of_kind, children, field_children, last_segment, lines, squeeze,
};
use crate::outline::{
    Callable, Definition, Import, ImportStyle, Kind, Outline, SyntaxError, TestCase,
};

/// The most that is kept of any one name, type or signature.
const MAX_TEXT_BYTES: usize = 400;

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

#[derive(Default)]
pub(crate) struct Reader<'s> {
    source: &'s str,
    pub outline: Outline,
    file_scope: Scope,
    scopes: Vec<Scope>,
    calls: Calls<'s>,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, ..Self::default() }
    }

    /// Shows `visit` each named node, parents first, with its ancestors from the root down.
    pub fn walk<'t>(
        &mut self,
        root: Node<'t>,
        mut visit: impl FnMut(&mut Self, Node<'t>, &[Node<'t>]),
    ) {
        let mut cursor = root.walk();
        let mut ancestors = Vec::new();
        let mut error_end = 0;
        loop {
            let node = cursor.node();
            if (node.is_error() || node.is_missing()) && node.start_byte() >= error_end {
                error_end = node.end_byte();
                let message = if node.is_missing() {
                    format!("expected `{}`", node.kind())
                } else {
                    "unexpected text".into()
                };
                self.error(node, message);
            }
            if node.is_named() {
                while self.scopes.pop_if(|scope| scope.end_byte <= node.start_byte()).is_some() {}
                visit(self, node, &ancestors);
            }
            if (node.is_named() || node.has_error()) && cursor.goto_first_child() {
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

    pub fn finish(mut self, root: Node) -> Outline {
        // A missing token that the grammar hides, such as a statement's end, has no node of its own.
        if root.has_error() && self.outline.errors.is_empty() {
            let mut culprit = root;
            while let Some(child) = children(culprit).find(Node::has_error) {
                culprit = child;
            }
            self.error(culprit, "something is missing".into());
        }
        if !self.outline.tests.is_empty() {
            self.calls.credit(&mut self.outline.tests);
        }
        self.outline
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
            self.calls.helpers.push(name);
            self.calls.helpers.len() - 1
        });
        let scope = self.enter(node);
        scope.in_function = true;
        scope.helper = scope.helper.or(helper);
    }

    /// Records a test case and opens its scope.
    pub fn enter_test(&mut self, node: Node, case: TestCase) {
        let around = self.scope().clone();
        let index = self.outline.tests.len();
        self.calls.subtests.extend(around.test.map(|outer| (index, outer)));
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
            self.calls.made.push(Call { name, lines: lines(node), asserts, test, helper });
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
