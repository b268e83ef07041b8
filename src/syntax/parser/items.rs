//! Declarations.

use std::sync::Arc;

use super::{Kind, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{
    Field, Function, Item, ItemKind, Module, Name, Parameter, Row, State, StateShape, TemplateKind,
    Type, TypeKind,
};

/// An item whose extent is not known yet.
struct Declared {
    name: Name,
    kind: ItemKind,
}

impl<'a> Parser<'a> {
    pub(super) fn module(&mut self) -> Module {
        let mut module = Module::default();
        if self.eat("namespace") {
            module.namespace = self.path().ok();
            if module.namespace.is_none() || self.semicolon().is_err() {
                self.recover(0);
            }
        } else if self.peek().kind != Kind::Invalid {
            let error = Diagnostic::error(self.peek().span, "Trait code starts with its namespace");
            self.errors
                .push(error.hint("add a line such as `namespace physics.springs;`"));
        }
        while !self.at_end() {
            let from = self.at;
            self.chain = 0;
            if self.eat(";") {
                continue;
            }
            match self.item() {
                Ok(item) => module.items.push(Arc::new(item)),
                Err(_) => {
                    module.incomplete = true;
                    self.recover(from);
                }
            }
        }
        module.incomplete |= module.namespace.is_none();
        module
    }

    /// The text of the token after a type and a name, if they stand here. Nothing is consumed or reported.
    pub(super) fn after_type_and_name(&mut self) -> Option<&'a str> {
        let at = self.at;
        let errors = self.errors.len();
        let chain = self.chain;
        let next = (self.ty().is_ok() && self.next().kind == Kind::Name).then(|| self.peek().text);
        (self.at, self.chain) = (at, chain);
        self.errors.truncate(errors);
        next
    }

    pub(super) fn at_function(&mut self) -> bool {
        self.is("template")
            || self.is("void")
            || (!self.is("expect") && self.after_type_and_name() == Some("("))
    }

    pub(super) fn at_item(&mut self) -> bool {
        self.is("const") || self.is("struct") || self.at_function()
    }

    pub(super) fn item(&mut self) -> Parsed<Item> {
        let first = self.peek().span;
        let Declared { name, kind } = self.declaration()?;
        let span = first.to(self.previous());
        Ok(Item { name, kind, span })
    }

    fn declaration(&mut self) -> Parsed<Declared> {
        let host = self.is("host") && self.ahead(1).kind == Kind::Keyword && self.eat("host");
        let token = self.peek();
        match token.text {
            "struct" => self.structure(host),
            "table" | "lattice" => self.collection(host),
            _ if host => self.unexpected("`struct`, `table` or `lattice` after `host`"),
            "output" if self.ahead(1).text == "table" => self.widgets(),
            "namespace" => self.fail(Diagnostic::error(
                token.span,
                "a file or cell has one namespace, at its start",
            )),
            "const" => {
                self.next();
                let ty = self.ty()?;
                let name = self.name()?;
                self.expect("=")?;
                let value = self.expression()?;
                self.semicolon()?;
                Ok(Declared {
                    name,
                    kind: ItemKind::Constant { ty, value },
                })
            }
            "let" | "var" => {
                let error = Diagnostic::error(
                    token.span,
                    format!("`{}` stands only inside a function", token.text),
                );
                self.fail(error.hint("a constant is written `const float<m> reach = 2 m;`"))
            }
            _ => self.function(),
        }
    }

    fn function(&mut self) -> Parsed<Declared> {
        let mut template = Vec::new();
        if self.eat("template") {
            self.expect("<")?;
            template = self.list(">", Self::template_parameter)?;
        }
        let result = if self.eat("void") {
            None
        } else {
            Some(self.ty()?)
        };
        let name = self.name()?;
        if result
            .as_ref()
            .is_some_and(|ty| is_named(ty, "lusine.version"))
        {
            self.expect("=")?;
            let fields = self.double_braced()?;
            self.semicolon()?;
            return Ok(Declared {
                name,
                kind: ItemKind::Version(fields),
            });
        }
        if self.is("=") || self.is(";") {
            let error = Diagnostic::error(
                name.span,
                "a value outside a function is a constant or a field of the state",
            );
            return self
                .fail(error.hint(
                    "start it with `const`, or put it in a singleton: `struct { … } state;`",
                ));
        }
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            let keyword = parser.peek().span;
            let is_var = parser.eat("var");
            if is_var && result.is_some() {
                let error =
                    Diagnostic::error(keyword, "a function is pure, so it has no `var` parameter");
                return parser.fail(
                    error.hint("return the new value, or make this a procedure with `void`"),
                );
            }
            if is_var && parser.is("function") {
                return parser.fail(Diagnostic::error(
                    keyword,
                    "a `function` cannot be assigned",
                ));
            }
            Ok(Parameter {
                is_var,
                ty: parser.ty()?,
                name: parser.name()?,
            })
        })?;
        if !self.is("{") {
            return self.unexpected("`{` and the function's body");
        }
        Ok(Declared {
            name,
            kind: ItemKind::Function(Function {
                template,
                result,
                parameters,
                body: self.block()?,
            }),
        })
    }

    fn template_parameter(&mut self) -> Parsed<(TemplateKind, Name)> {
        let kind = match self.peek().text {
            "unit" => TemplateKind::Unit,
            "integer" => TemplateKind::Integer,
            _ => return self.unexpected("`unit` or `integer`"),
        };
        self.next();
        Ok((kind, self.name()?))
    }

    fn structure(&mut self, host: bool) -> Parsed<Declared> {
        let keyword = self.next().span;
        let name = if self.is("{") {
            None
        } else {
            Some(self.name()?)
        };
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            self.chain = 0;
            let host = self.eat("host") || host;
            let ty = self.ty()?;
            let name = self.name()?;
            let default = if self.eat("=") {
                Some(self.expression()?)
            } else {
                None
            };
            self.semicolon()?;
            fields.push(Field {
                host,
                ty,
                name,
                default,
            });
        }
        if fields.is_empty() {
            return self.fail(Diagnostic::error(
                keyword,
                "a struct needs at least one field",
            ));
        }
        let item = match name {
            Some(name) => Declared {
                name,
                kind: ItemKind::Struct(fields),
            },
            None => Declared {
                name: self.name()?,
                kind: ItemKind::State(State {
                    host,
                    shape: StateShape::Singleton(fields),
                }),
            },
        };
        self.semicolon()?;
        Ok(item)
    }

    fn collection(&mut self, host: bool) -> Parsed<Declared> {
        let ty = self.ty()?;
        let name = self.name()?;
        let options = if self.is("(") {
            self.arguments("(", ")")?
        } else {
            Vec::new()
        };
        let mut rows = Vec::new();
        if self.eat("=") {
            self.expect("{")?;
            rows = self.list("}", |parser| {
                let start = parser.peek().span;
                Ok(Row {
                    fields: parser.arguments("{", "}")?,
                    span: start.to(parser.previous()),
                })
            })?;
        }
        self.semicolon()?;
        Ok(Declared {
            name,
            kind: ItemKind::State(State {
                host,
                shape: StateShape::Collection { ty, options, rows },
            }),
        })
    }

    fn widgets(&mut self) -> Parsed<Declared> {
        self.next();
        let ty = self.ty()?;
        if !matches!(&ty.kind, TypeKind::Table(row) if is_named(row, "lusine.widget")) {
            return self.fail(Diagnostic::error(
                ty.span,
                "an `output` is a `table<lusine.widget>`",
            ));
        }
        let name = self.name()?;
        self.expect("=")?;
        self.expect("{")?;
        let widgets = self.list("}", Self::expression)?;
        self.semicolon()?;
        Ok(Declared {
            name,
            kind: ItemKind::Widgets(widgets),
        })
    }
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(&ty.kind, TypeKind::Named(path) if path.text() == name)
}
