//! Checks conditions, ids and moods against a world's vocabulary.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes, suggestion};
use troupe_language::{closest, counted};
use troupe_logic::{Name, Predicate, Query, SyntaxError, Term, Topic, Use, uses};
use troupe_model::{Definitions, Mood};

/// The predicates that only a mind can answer. `senses` has three arguments, and the rest two.
pub const MINDS_FACTS: [&str; 7] = ["acting", "affords", "doing", "intends", "seems", "senses", "told"];

/// The predicates that read a mind's episodes and relationships, with their arities. A pack that has its own
/// predicate of the same name and arity keeps that.
pub const MEMORY_FACTS: [(&str, usize); 9] = [
    ("believes", 2),
    ("familiarity", 3),
    ("habit", 3),
    ("heard", 3),
    ("heard_of", 3),
    ("knows_of", 2),
    ("liking", 3),
    ("remembers", 3),
    ("trust", 3),
];

/// The numbers that only a mind can read, besides its moods.
pub const MINDS_GAUGES: [&str; 2] = ["chance", "elapsed"];

/// The predicates whose later arguments name nothing in the world. A role or a duty is whatever an
/// author calls it, and a mind checks the names in its own facts.
pub const OF_FREE_NAMES: [&str; 10] =
    ["achieved", "acting", "doing", "gave_up", "intends", "role", "seems", "serving", "told", "was_taught"];

/// For a whole world: the topics that each watched condition rests on, added up.
const MAX_WATCHED: usize = 500_000;

/// Every method reports what is wrong and returns something harmless, so that one pass goes on
/// to find the rest.
pub struct Compiler<'a> {
    pub definitions: &'a Definitions,
    /// What facts and rules can say. `None` accepts any, and any class, for a character who is only visiting.
    pub predicates: Option<&'a BTreeSet<Predicate>>,
    /// The world's places, things and characters. `None` accepts any.
    pub ids: Option<&'a BTreeSet<Name>>,
    pub mistakes: &'a mut Mistakes,
    pub seen: Seen,
}

/// What was compiled and where, for the checks that need a whole world or a whole character.
#[derive(Debug, Default)]
pub struct Seen {
    /// The behaviours that steps call.
    pub calls: Vec<(KeyPath, Name)>,
    /// Other names that a call at that place may have been meant for.
    pub beside: Vec<(KeyPath, Name)>,
    /// The variables that calls give values, each after the name that is called.
    pub passed: Vec<(KeyPath, Name, Name)>,
    /// The conditions that are meant to hold at some time.
    pub conditions: Vec<(KeyPath, Term)>,
    /// The acts that steps do.
    pub acts: Vec<(KeyPath, Term)>,
    /// The predicates that facts and effects state, and those that conditions read.
    pub stated: Vec<(KeyPath, Name)>,
    pub read: BTreeSet<Name>,
    /// The roles that behaviours are for.
    pub roles: BTreeSet<Name>,
    /// How many topics have been given out by [`Compiler::topics`].
    pub watched: usize,
}

impl Seen {
    pub fn check_calls(&self, known: &BTreeSet<&str>, mistakes: &mut Mistakes) {
        for (path, name) in self.calls.iter().filter(|(_, name)| !known.contains(name.as_str())) {
            if mistakes.is_full() {
                break;
            }
            let beside = self.beside.iter().filter(|(at, _)| at == path).map(|(_, name)| name.as_str());
            let what = if beside.clone().next().is_some() {
                "state or behaviour"
            } else {
                "behaviour or class of lines"
            };
            mistakes.unknown(path, what, name, beside.chain(known.iter().copied()));
        }
    }

    /// The roles that behaviours are for, or that a condition or one of the rules asks about.
    pub fn roles_among(&self, definitions: &Definitions) -> BTreeSet<Name> {
        let mut roles = self.roles.clone();
        let conditions = self.conditions.iter().map(|(_, condition)| condition);
        for condition in conditions.chain(definitions.theory.clauses().map(|clause| clause.body())) {
            condition.walk(&mut |term| {
                if let ("role", [_, Term::Atom(role)]) = term.parts() {
                    roles.insert(role.clone());
                }
            });
        }
        roles
    }

    pub fn extend(&mut self, other: Seen) {
        self.conditions.extend(other.conditions);
        self.acts.extend(other.acts);
        self.read.extend(other.read);
        self.roles.extend(other.roles);
    }
}

/// Who will evaluate a condition. Only a mind has moods to read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reader {
    World,
    Mind,
    /// A rule that minds may call.
    Rule,
    /// A measure or a story test. It reads the world's facts, and minds' memories.
    Observer,
}

impl Compiler<'_> {
    /// Checks the last key of `path`, which rules must be able to name.
    pub fn id(&mut self, path: &KeyPath, id: &Name) {
        if !id.is_plain() || id == "not" {
            let fixed: String =
                id.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
            let help = match Name::from(fixed.as_str()).is_plain() && fixed != "not" {
                true => format!("write \"{fixed}\"; the name that players read goes in `name`"),
                false => "start with a small letter, and go on with letters, digits and `_`".into(),
            };
            self.mistakes.add(Code::BadId, path, format!("\"{id}\" cannot be an id")).in_key().help(help);
        }
    }

    pub fn term(&mut self, path: &KeyPath, text: &str) -> Option<Term> {
        text.parse().map_err(|error| self.syntax(path, error)).ok()
    }

    pub fn syntax(&mut self, path: &KeyPath, error: SyntaxError) {
        let help = error.help.unwrap_or_else(|| "rules look like `in(Key, box), not open(box)`".into());
        self.mistakes.add(Code::RuleSyntax, path, error.message).within(error.at).help(help);
    }

    /// A condition that is left out always holds.
    pub fn condition(&mut self, path: &KeyPath, text: Option<&str>, reader: Reader) -> Query {
        let Some(text) = text else { return Query::default() };
        let Some(term) = self.term(path, text) else { return Query::new(Term::atom("false")) };
        self.check_uses(path, text, &term, reader);
        self.seen.conditions.push((path.clone(), term.clone()));
        Query::new(term)
    }

    /// The topics to watch for a change in `condition`, which has just been compiled.
    pub fn topics(&mut self, condition: &Term) -> BTreeSet<Topic> {
        if self.seen.watched > MAX_WATCHED {
            return BTreeSet::new();
        }
        let topics = self.definitions.theory.topics(condition);
        self.seen.watched += topics.len();
        if self.seen.watched > MAX_WATCHED {
            let path = self.seen.conditions.last().map(|(path, _)| path.clone()).unwrap_or_default();
            let message = format!("together, this world's conditions rest on more than {MAX_WATCHED} goals");
            self.mistakes
                .add(Code::OutOfRange, &path, message)
                .help("use fewer conditions, or fewer rules behind each");
        }
        topics
    }

    /// Checks the goals of `condition`, which was read from `text`.
    pub fn check_uses(&mut self, path: &KeyPath, text: &str, condition: &Term, reader: Reader) {
        for used in uses(condition) {
            match used {
                Use::Goal(goal) => {
                    self.seen.read.extend(goal.name().cloned());
                    let name = goal.parts().0;
                    let unknown = match self.definitions.theory.needs_host(goal) {
                        _ if reader != Reader::Mind && MINDS_FACTS.contains(&name) => {
                            Some(format!("`{name}`"))
                        }
                        _ if matches!(reader, Reader::Mind | Reader::Rule) => None,
                        Some(read)
                            if reader == Reader::Observer
                                && MEMORY_FACTS.iter().any(|(own, _)| read == own) =>
                        {
                            None
                        }
                        Some(read) if read != name => Some(format!("`{read}`, on which `{name}` rests")),
                        read => read.map(|read| format!("`{read}`")),
                    };
                    if let Some(unknown) = unknown {
                        let mistake =
                            self.mistakes.add(Code::Clash, path, format!("only a mind knows {unknown}"));
                        mistake.at_word(text, name).help("use it in the condition of a behaviour or a step");
                    }
                    self.goal(path, text, goal);
                }
                Use::Class(class) => self.class(path, class, text),
                Use::Gauge(name) => {
                    let minds = self.definitions.moods.keys().map(Name::as_str).chain(MINDS_GAUGES);
                    let known = minds.filter(|_| reader == Reader::Mind).chain(["tick"]);
                    if known.clone().all(|gauge| name != gauge) {
                        self.mistakes.unknown(path, "number", name, known).at_word(text, name);
                    }
                }
            }
        }
    }

    pub fn goal(&mut self, path: &KeyPath, text: &str, goal: &Term) {
        let Some(predicate) = goal.predicate() else {
            let mistake =
                self.mistakes.add(Code::RuleSyntax, path, format!("`{goal}` cannot be true or false"));
            mistake.at_word(text, &goal.to_string()).help("write a goal, such as `open(hatch)`");
            return;
        };
        let (name, args) = goal.parts();
        let ids = if OF_FREE_NAMES.contains(&name) { &args[..args.len().min(1)] } else { args };
        self.constants(path, text, ids);
        let Some(known) = self.predicates.filter(|known| !known.contains(&predicate)) else { return };
        let name = &predicate.name;
        let namesake = known.range(Predicate::new(name, 0)..).next().filter(|other| other.name == *name);
        let message = match namesake {
            Some(other) => {
                format!("`{name}` takes {}, not {}", counted(other.arity, "argument"), predicate.arity)
            }
            None => format!("nothing makes `{name}` true"),
        };
        let help = || match namesake {
            Some(other) => format!("give it {}", counted(other.arity, "argument")),
            None => match closest(name, known.iter().map(|other| other.name.as_str())) {
                Some(meant) => format!("did you mean \"{meant}\"?"),
                None => "give it a fact, a rule, or an action whose `then` adds it".into(),
            },
        };
        self.mistakes.add_with_help(Code::UnknownPredicate, path, message, help).at_word(text, name);
    }

    /// `ids` also holds every atom that a fact or an effect uses, so any other can never match.
    pub fn constants(&mut self, path: &KeyPath, text: &str, args: &[Term]) {
        let Some(ids) = self.ids else { return };
        for atom in args.iter().filter_map(Term::as_atom).filter(|atom| !ids.contains(*atom)) {
            self.mistakes
                .unknown(path, "place, thing or value", atom, ids.iter().map(Name::as_str))
                .at_word(text, atom);
        }
    }

    pub fn class(&mut self, path: &KeyPath, class: &str, text: &str) {
        let ontology = &self.definitions.theory.ontology;
        if self.predicates.is_some() && !ontology.has(class) {
            self.mistakes.unknown(path, "class", class, ontology.names()).at_word(text, class);
        }
    }

    /// A state of feeling: each value lies within its dimension.
    pub fn mood(&mut self, path: &KeyPath, mood: &Mood) -> Mood {
        self.feelings(path, mood, i64::from)
    }

    /// A change in feeling, which may be negative on any dimension.
    pub fn feels(&mut self, path: &KeyPath, change: &Mood) -> Mood {
        self.feelings(path, change, |_| -100)
    }

    fn feelings(&mut self, path: &KeyPath, mood: &Mood, lowest: fn(i32) -> i64) -> Mood {
        for (name, value) in mood {
            let path = path.key(name);
            match self.definitions.moods.get(name) {
                Some(low) => self.mistakes.check_range(&path, *value, lowest(*low)..=100),
                None => {
                    self.mistakes
                        .unknown(&path, "mood", name, self.definitions.moods.keys().map(Name::as_str))
                        .in_key();
                }
            }
        }
        mood.clone()
    }

    /// The typical mood that a temper stands for. `any` stands for none.
    pub fn temper(&mut self, path: &KeyPath, name: &str, in_key: bool) -> Mood {
        let tempers = &self.definitions.tempers;
        if name != "any" && !tempers.contains_key(name) {
            self.mistakes
                .unknown(path, "temper", name, tempers.keys().map(Name::as_str).chain(["any"]))
                .in_key = in_key;
        }
        tempers.get(name).cloned().unwrap_or_default()
    }

    /// Reports each of `used` that nothing gives a value.
    pub fn check_bound(&mut self, path: &KeyPath, text: &str, used: &[Name], bound: &[Name]) {
        for variable in used.iter().filter(|variable| !bound.contains(variable)) {
            let help = match bound {
                [] => "give it one in a condition, or write an id, which starts with a small letter".into(),
                _ => suggestion(variable, bound.iter().map(Name::as_str)),
            };
            self.mistakes
                .add(Code::Unbound, path, format!("nothing gives `{variable}` a value"))
                .at_word(text, variable)
                .help(help);
        }
    }
}
