//! Writes a test body from a list of choices. The same choices give the same code in any `Style`.
//!
//! A production is words with spaces between them. Those that start with `@` are expanded.

const STATEMENTS: &[&str] = &[
    "expect ( @e ) . @member ( @e @comma ) ;",
    "const @new @type = @e ;",
    "let @new @type = @e ; @last @assign @e ;",
    "let @new = @number ; @last @update ;",
    "const [ @new , , @new = @e , ... @new ] = @e ;",
    "const { left : @new , right : { @member : @new = @e } , ... @new } = @e ;",
    "let @new ; ( { @member : @last } = @e ) ;",
    "const @new = @e ; use ( { @shorthand } ) ;",
    "target . @member @assign @e ;",
    "if ( @e ) @block else @block",
    "@( for ( let @new = @number ; @last @operator @number ; @last @update ) @block @)",
    "@( for ( const @new of @e ) @block @)",
    "@( for ( const @new in @e ) @block @)",
    "@( @name : while ( @e ) { if ( @e ) continue @named ; break @named ; } @)",
    "do @block while ( @e ) ;",
    "switch ( @e ) { case @literal : @block break ; default : @block }",
    "try @block @( catch ( @new ) { throw @e ; } @) finally @block",
    "function @name @( ( @new @type , ... @new ) { @s return @e ; } @) @named ( @arguments ) ;",
    "const @name = @( ( { @member : @new } ) => @e @) ; @named ( @e ) ;",
    "class @name { @[ @private = @literal ; static @member = @literal ; \
     get size ( ) { return this . @private ; } run ( @new @type ) { @s } @] } \
     new @constructor ( @literal ) . run ( @literal ) ;",
    "class @name extends Error { @[ constructor ( @new ) { super ( @arguments ) ; } @] } \
     use ( new @constructor ( @literal ) . @member ) ;",
];

const LEAVES: &[&str] = &["@literal", "@local", "@local", "subject"];

/// Each can stand wherever an operand can.
const EXPRESSIONS: &[&str] = &[
    "@literal",
    "@local",
    "( @e @operator @e )",
    "( @unary @e )",
    "( - @wrapped-number )",
    "( @e ? @e : @e )",
    "( @e , @e )",
    "@e . @member",
    "( @e ?. @member )",
    "table [ @e ]",
    "call ( @arguments @comma )",
    "@e . @member ( @arguments )",
    "new Box ( @arguments )",
    "[ @e , , ... @e @comma ]",
    "( { @key : @e , [ @e ] : @e , ... @e @comma } )",
    "use ( @( ( @new @type , @new = @e ) => @e @) )",
    "use ( @( async function* ( @new ) { @s yield await @e ; } @) )",
    "use ( { @member @( ( @new ) { return @e ; } @) } )",
    "@template @e }and${ @e }`",
    "tag @template @e }`",
    "( <Row @member ={ @e } {... @e }>text{ @e }{ @rule }</Row> )",
];

/// What may differ between two copies of one body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    /// Give every local a name of its own, rather than reusing those of closed scopes.
    pub(crate) renamed: bool,
    /// Seeds the gaps, comments, quotes and spellings.
    pub(crate) layout: Option<u64>,
    /// Seeds the annotations and the wrappers that TypeScript erases.
    pub(crate) types: Option<u64>,
    /// Changes the literal, operator, member or argument order with this index.
    pub(crate) change: Option<usize>,
}

/// The body, and how many places `Style::change` can name in it.
pub(crate) fn body(choices: &[u8], style: Style) -> (String, usize) {
    let mut writer = Writer { choices, style, ..Writer::default() };
    let mut text = String::new();
    while !writer.choices.is_empty() {
        text += &writer.expand("@s");
    }
    // Without an assertion it would be a type test, whose types are kept.
    text += &writer.expand("expect ( @local ) . toBe ( @number ) ;");
    (text, writer.places)
}

#[derive(Default)]
struct Writer<'a> {
    choices: &'a [u8],
    style: Style,
    depth: usize,
    places: usize,
    declared: usize,
    /// Each name in scope, and whether it may be used as a value. The name of a function or class
    /// that is handed on would be observed, so those are only called.
    scope: Vec<(String, bool)>,
    /// Where each open scope starts, and the first name that was visible outside it.
    marks: Vec<(usize, usize)>,
    first_visible: usize,
}

impl Writer<'_> {
    fn expand(&mut self, production: &str) -> String {
        let mut text = String::new();
        let mut name = String::new();
        for word in production.split_whitespace() {
            text += &match word {
                "@name" => {
                    name = self.declare(false);
                    name.clone()
                }
                "@named" => name.clone(),
                "@constructor" => self.wrapped(name.clone()),
                _ => self.word(word),
            };
            let may_break = matches!(word, "(" | "[" | "{" | "," | ";" | "=");
            let gaps = [" ", "  ", " /* note */ ", "\n\t", " // note\r\n"];
            text += vary(&mut self.style.layout, &gaps[..if may_break { 5 } else { 3 }]);
        }
        text
    }

    fn word(&mut self, word: &str) -> String {
        match word {
            "@s" => self.nested(STATEMENTS, &STATEMENTS[..2]),
            "@block" => self.expand("{ @( @s @s @) }"),
            "@e" => {
                let expression = self.nested(EXPRESSIONS, LEAVES);
                self.wrapped(expression)
            }
            "@wrapped-number" => {
                let number = self.word("@number");
                self.wrapped(number)
            }
            "@arguments" => {
                let [first, second] = ["@e", "@e"].map(|it| self.expand(it));
                if self.is_changed() { format!("{second}, {first}") } else { format!("{first}, {second}") }
            }
            "@new" => self.declare(true),
            "@last" => self.locals().pop().expect("it follows `@new`"),
            "@local" => match &self.locals()[..] {
                [] => "outside".to_owned(),
                locals => self.choose(locals).clone(),
            },
            "@shorthand" => match self.word("@last") {
                name if self.style.renamed => format!("local{}: {name}", self.scope.len() - 1),
                name => name,
            },
            "@private" => if self.style.renamed { "#other" } else { "#own" }.to_owned(),
            // A class that captures a variable may be left out, so `@[` hides the outer ones.
            "@(" | "@[" => {
                self.marks.push((self.scope.len(), self.first_visible));
                if word == "@[" {
                    self.first_visible = self.scope.len();
                }
                String::new()
            }
            "@)" | "@]" => {
                let (start, first_visible) = self.marks.pop().expect("scopes are balanced");
                self.scope.truncate(start);
                self.first_visible = first_visible;
                String::new()
            }
            "@type" => vary(&mut self.style.types, &["", ": any", ": Array<{ id: 1 }>"]).to_owned(),
            "@comma" => vary(&mut self.style.layout, &["", ","]).to_owned(),
            "@rule" => vary(&mut self.style.layout, &["<hr />", "<hr></hr>"]).to_owned(),
            "@number" => self.token("0|0.0 1|1e0 255|0xff 1000|1_000 0.5|.50"),
            "@literal" => self.token(
                r#"0 1|0b1 1n|0x1n '1'|"1" ''|"" 'a'|"\x61" 'é'|'\u00e9' '\ud800' '\ud801' true false null /a/ /a/i /b/i"#,
            ),
            "@key" => self.token(r#"first|'first' second|"second""#),
            "@member" => self.token("first second third"),
            "@template" => self.token("`${ `a${ `b${"),
            "@operator" => self.token("+ - * / % ** < <= == === != !== && || ?? & | ^ << >> >>> in instanceof"),
            "@unary" => self.token("- + ! ~ typeof void"),
            "@assign" => self.token("= += -= ??= ||= &&="),
            "@update" => self.token("++ --"),
            _ => word.to_owned(),
        }
    }

    fn nested(&mut self, productions: &[&str], flat: &[&str]) -> String {
        let production = *self.choose(if self.depth < 4 { productions } else { flat });
        self.depth += 1;
        let text = if self.choices.is_empty() && flat == LEAVES {
            self.word("@literal")
        } else {
            self.expand(production)
        };
        self.depth -= 1;
        text
    }

    /// One of the tokens, or its neighbour if this is the place to change. `|` joins spellings.
    fn token(&mut self, tokens: &str) -> String {
        let tokens: Vec<_> = tokens.split(' ').collect();
        let index = self.next_choice() + usize::from(self.is_changed());
        match tokens[index % tokens.len()] {
            operator if operator.starts_with('|') => operator.to_owned(),
            token => vary(&mut self.style.layout, &token.split('|').collect::<Vec<_>>()).to_owned(),
        }
    }

    fn wrapped(&mut self, code: String) -> String {
        let wrappers = ["_", "_", "(_)", "(_ as any)", "(_ satisfies unknown)", "(_)!"];
        vary(&mut self.style.types, &wrappers).replace('_', &code)
    }

    fn declare(&mut self, is_value: bool) -> String {
        self.declared += 1;
        let name = match self.style.renamed {
            true => format!("other{}", 10_000 - self.declared),
            false => format!("local{}", self.scope.len()),
        };
        self.scope.push((name.clone(), is_value));
        name
    }

    fn locals(&self) -> Vec<String> {
        let visible = self.scope[self.first_visible..].iter();
        visible.filter(|(_, is_value)| *is_value).map(|(name, _)| name.clone()).collect()
    }

    fn is_changed(&mut self) -> bool {
        self.places += 1;
        self.style.change == Some(self.places - 1)
    }

    fn choose<'o, T>(&mut self, options: &'o [T]) -> &'o T {
        &options[self.next_choice() % options.len()]
    }

    fn next_choice(&mut self) -> usize {
        self.choices.split_off_first().map_or(0, |&choice| choice.into())
    }
}

/// The first option, unless there is a seed.
fn vary<'o>(seed: &mut Option<u64>, options: &[&'o str]) -> &'o str {
    let Some(seed) = seed else { return options[0] };
    *seed = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes());
    options[*seed as usize % options.len()]
}
