//! Turns an experiment's `[rules]` and `[measure]` tables into measures, and finds their mistakes.

mod interviews;
mod own_goals;

use std::collections::BTreeSet;

use own_goals::OwnNames;
use troupe_diagnostics::{Code, KeyPath, Mistake, Mistakes, suggestion};
use troupe_language::{capitalised, listed, spaced};
use troupe_logic::{Clause, Name, Predicate, Query, Term, Theory, Use, parse_clauses, uses};
use troupe_model::Definitions;
use troupe_vocabulary::{Compiler, Seen};

use super::binding::Binding;
use super::own_facts::{self, ANSWERED, SCORED};
use super::{ConditionPack, Kind, Measure, Measures, Schedule, VALUE};
use crate::spec::MeasureSpec;
use crate::{Condition, Spec};
use troupe_sim::observing::Vocabulary;
use troupe_sim::observing::story_facts::story_fact;

/// The most times that one measure is read in a run.
const MAX_POINTS: u64 = 1000;

/// A condition, or a rule with its head, and where it was written.
struct Written<'a> {
    path: KeyPath,
    text: &'a str,
    head: Option<Term>,
    body: Term,
    /// The variables that a measure reads from it.
    read: Vec<Name>,
}

struct Compilation<'a> {
    compiler: Compiler<'a>,
    conditions: &'a [Condition],
    /// One for each condition.
    packs: &'a [ConditionPack<'a>],
    /// Those of the experiment's own predicates that nothing hides.
    own: Vec<Predicate>,
    /// The experiment's own rules.
    theory: Theory,
    written: Vec<Written<'a>>,
    /// The counts that speak of no event.
    eventless: Vec<Mistake>,
}

impl Measures {
    /// A name need be in only one of the `packs`, since a condition may bring a character in. `traits` are the
    /// ids of all that the file has.
    pub fn compile(
        spec: &Spec,
        conditions: &[Condition],
        packs: &[ConditionPack<'_>],
        traits: &[Name],
        mistakes: &mut Mistakes,
    ) -> Self {
        let definitions = Definitions::default();
        let compiler = Compiler {
            definitions: &definitions,
            predicates: None,
            ids: None,
            mistakes,
            seen: Seen::default(),
        };
        let mut all = Compilation {
            compiler,
            conditions,
            packs,
            own: Vec::new(),
            theory: Theory::default(),
            written: Vec::new(),
            eventless: Vec::new(),
        };
        let rules = all.rules(spec);
        let is_hidden = |own: &Predicate| {
            all.theory.defining(own).next().is_some()
                || packs.iter().any(|pack| pack.compiled.predicates.contains(own))
        };
        let own: Vec<Predicate> = own_facts::all().filter(|own| !is_hidden(own)).collect();
        all.own = own.clone();
        let interviews = all.interviews(spec);
        let network = spec.network.as_ref().map(|network| all.network(network));
        let each = spec.measure.iter().filter_map(|(id, measure)| all.measure(id, measure)).collect();

        let names = OwnNames {
            predicates: &own,
            interviews: &interviews,
            traits: traits.iter().map(Name::as_str).collect(),
        };
        all.written.iter().for_each(|written| names.check(written, all.compiler.mistakes));
        let phrases = all.written.iter().flat_map(|written| names.phrases(&written.body)).collect();
        let declared: Vec<Clause> =
            own.iter().filter_map(own_facts::declaration).chain(rules.clone()).collect();
        let mut found = packs.iter().map(|pack| all.check_names(&Vocabulary::new(pack, &declared), &names));
        let (mut in_all, others): (_, Vec<_>) = (found.next().unwrap_or_default(), found.collect());
        let is_among = |mistake: &Mistake, others: &Vec<Mistake>| {
            others.iter().any(|other| (&other.path, &other.message) == (&mistake.path, &mistake.message))
        };
        in_all.retain(|mistake| others.iter().all(|others| is_among(mistake, others)));
        let clashes = others.into_iter().flatten().filter(|mistake| mistake.code == Code::Clash);
        // A misspelt `did` also leaves its measure with no event to count.
        all.eventless.retain(|lack| in_all.iter().all(|mistake| mistake.path != lack.path));
        all.compiler.mistakes.extend(in_all.into_iter().chain(clashes).chain(all.eventless));

        let goals = all.written.iter().flat_map(|written| goals(&written.body));
        let wanted = goals.filter(|goal| story_fact(&goal.name, goal.arity).is_some()).map(|goal| goal.name);
        Self { each, interviews, network, rules, wanted: wanted.collect(), own, phrases }
    }
}

fn goals(condition: &Term) -> impl Iterator<Item = Predicate> {
    uses(condition)
        .into_iter()
        .filter_map(|used| if let Use::Goal(goal) = used { goal.predicate() } else { None })
}

fn kinds(spec: &MeasureSpec) -> [(Kind, &Option<String>); 11] {
    [
        (Kind::Count, &spec.count),
        (Kind::First, &spec.first),
        (Kind::Ticks, &spec.ticks),
        (Kind::Ever, &spec.ever),
        (Kind::Finally, &spec.finally),
        (Kind::End, &spec.end),
        (Kind::Mean, &spec.mean),
        (Kind::Most, &spec.most),
        (Kind::Least, &spec.least),
        (Kind::Sum, &spec.sum),
        (Kind::Share, &spec.share),
    ]
}

/// Whether proving `rule` comes back to its own head before any fact has been tried.
fn goes_round(rule: &Clause, rules: &[Clause]) -> bool {
    // One that takes a term apart ends when the term does.
    let leads_to = |rule: &Clause| {
        goals(rule.body()).next().filter(|_| rule.head().args().iter().all(|arg| arg.args().is_empty()))
    };
    let (mut open, mut seen) = (Vec::from_iter(leads_to(rule)), BTreeSet::new());
    let is_guarded =
        |rule: &Clause| rule.body().conjuncts().first().is_some_and(|first| goals(first).next().is_none());
    while let Some(goal) = open.pop().filter(|_| !is_guarded(rule)) {
        let next =
            rules.iter().filter(|rule| rule.head().predicate().as_ref() == Some(&goal) && !is_guarded(rule));
        open.extend(next.filter_map(leads_to).filter(|next| !seen.contains(next)));
        seen.insert(goal);
    }
    rule.head().predicate().is_some_and(|own| seen.contains(&own))
}

impl<'a> Compilation<'a> {
    fn mistake(&mut self, code: Code, path: &KeyPath, message: impl Into<String>) -> &mut Mistake {
        self.compiler.mistakes.add(code, path, message)
    }

    fn rules(&mut self, spec: &'a Spec) -> Vec<Clause> {
        let (mut rules, mut places) = (Vec::new(), Vec::new());
        for (group, text) in &spec.rules {
            let (path, (clauses, errors)) = (KeyPath::of(&["rules", group]), parse_clauses(text));
            errors.into_iter().for_each(|error| self.compiler.syntax(&path, error));
            for (rule, at) in clauses {
                let (head, body) = (rule.head().clone(), rule.body().clone());
                self.check_bound(&path, text, &body, head.variables(), &[]);
                self.written.push(Written {
                    path: path.clone(),
                    text,
                    read: head.variables(),
                    head: Some(head),
                    body,
                });
                self.theory.add(rule.clone());
                rules.push(rule);
                places.push((path.clone(), at));
            }
        }
        for (rule, (path, at)) in rules.iter().zip(places).filter(|(rule, _)| goes_round(rule, &rules)) {
            self.mistake(
                Code::Endless,
                &path,
                format!("this rule for `{}` never ends", rule.head().parts().0),
            )
            .within(at)
            .help("before a rule calls itself, a fact must take it one step toward an end");
        }
        rules
    }

    fn measure(&mut self, id: &Name, spec: &'a MeasureSpec) -> Option<Measure> {
        let path = KeyPath::of(&["measure", id]);
        let (kind, text) = self.kind(&path, spec)?;
        let by = spec.by.clone().filter(|by| by.is_variable() && by != "_");
        if by != spec.by {
            self.mistake(Code::WrongType, &path.key("by"), "this is not a variable")
                .help("name one of the condition's, which start with a capital letter");
        }
        let split = Vec::from_iter(by.clone());

        let of = spec.of.as_ref().map(|text| self.condition(&path.key("of"), text, Vec::new(), &split));
        let among =
            spec.among.as_ref().map(|text| self.condition(&path.key("among"), text, Vec::new(), &split));
        let given = of.iter().flat_map(|of| Binding::of(of.term(), Vec::new()).bound).collect();
        let needed: Vec<Name> = split.into_iter().chain(kind.has_value().then(|| VALUE.into())).collect();
        let at = path.key(kind.key());
        let before = self.compiler.mistakes.len();
        let query = self.condition(&at, text, given, if of.is_some() { &[] } else { &needed });

        let is_of_events = self.reads_event(&query) || of.as_ref().is_some_and(|of| self.reads_event(of));
        match kind {
            _ if self.compiler.mistakes.len() > before => {}
            Kind::Count if !is_of_events => {
                let lack = Mistake::new(Code::Clash, &at, "`count` counts events, and this speaks of none");
                let help = "use `did`; or `ticks` for how long it holds, or `end = \"count(GOAL, Value)\"`";
                self.eventless.push_mut(lack).help(help);
            }
            Kind::Ticks | Kind::Finally | Kind::End if is_of_events => self.no_event(&at),
            _ => {}
        }
        if among.as_ref().is_some_and(|among| self.reads_event(among)) {
            self.no_event(&path.key("among"));
        }

        let schedule = self.schedule(&path, spec, kind, [Some(&query), of.as_ref()]);
        let written = [(kind.key(), Some(text)), ("of", spec.of.as_ref()), ("among", spec.among.as_ref())];
        Some(Measure {
            id: id.clone(),
            name: spec.name.clone().unwrap_or_else(|| capitalised(&spaced(id))),
            about: spec.about.clone(),
            written: written.into_iter().filter_map(|(key, text)| Some((key, text?.trim().into()))).collect(),
            kind,
            query,
            of,
            by,
            among,
            is_of_events,
            schedule,
        })
    }

    fn schedule(
        &mut self,
        path: &KeyPath,
        spec: &MeasureSpec,
        kind: Kind,
        read: [Option<&Query>; 2],
    ) -> Option<Schedule> {
        let when = (&spec.at[..], spec.every);
        let schedule = Schedule::compile(path, when, MAX_POINTS, self.conditions, self.compiler.mistakes);
        if kind == Kind::First {
            if schedule.is_some() {
                let key = if spec.every.is_some() { "every" } else { "at" };
                self.mistake(Code::Clash, &path.key(key), "`first` has one value for a whole run")
                    .in_key()
                    .help("use `ever` for the share of runs in which it has held by each tick");
            }
            return None;
        }
        // Answers stand until they are replaced, so pooling every tick would count each of them many times.
        let mut read = read.into_iter().flatten().flat_map(|query| self.theory.depends_on(query.term()));
        let reads_answers =
            read.any(|read| self.own.contains(&read) && [ANSWERED, SCORED].contains(&read.name.as_str()));
        schedule.or_else(|| reads_answers.then(Schedule::end))
    }

    /// Its one kind, if its keys agree.
    fn kind(&mut self, path: &KeyPath, spec: &'a MeasureSpec) -> Option<(Kind, &'a String)> {
        let mut given = kinds(spec).into_iter().filter_map(|(kind, text)| Some((kind, text.as_ref()?)));
        let (code, at, message, help) = match (given.next(), given.next()) {
            (None, _) => {
                let keys = kinds(spec).map(|(kind, _)| format!("`{}`", kind.key()));
                (
                    Code::Missing,
                    path.clone(),
                    "this measures nothing",
                    format!("give it {}", listed(&keys, "or")),
                )
            }
            (Some((first, _)), Some((second, _))) => {
                let help = format!("it has `{}` already; make this a measure of its own", first.key());
                (Code::Clash, path.key(second.key()), "a measure is of one kind", help)
            }
            (Some((Kind::Share, _)), _) if spec.of.is_none() => (
                Code::Missing,
                path.key("share"),
                "a share needs `of`",
                "say which cases it is a share of".into(),
            ),
            (Some((kind, _)), _) if kind != Kind::Share && spec.of.is_some() => {
                (Code::Clash, path.key("of"), "only a `share` has `of`", "join the two with a comma".into())
            }
            _ if spec.among.is_some() && spec.by.is_none() => (
                Code::Missing,
                path.key("among"),
                "`among` needs `by`",
                "name the variable to split by".into(),
            ),
            (only, _) => return only,
        };
        self.mistake(code, &at, message).in_key().help(help);
        None
    }

    fn no_event(&mut self, path: &KeyPath) {
        self.mistake(Code::Clash, path, "this is tried between events, when none is the present one")
            .help("use `has_done` for what has happened so far");
    }

    fn reads_event(&self, query: &Query) -> bool {
        let read = self.theory.depends_on(query.term());
        read.iter().any(|read| story_fact(&read.name, read.arity).is_some_and(|fact| fact.is_passing))
    }

    fn condition(&mut self, path: &KeyPath, text: &'a str, given: Vec<Name>, needed: &[Name]) -> Query {
        let Some(body) = self.compiler.term(path, text) else { return Query::default() };
        self.check_bound(path, text, &body, given.clone(), needed);
        let read = [&given[..], needed].concat();
        self.written.push(Written { path: path.clone(), text, head: None, body: body.clone(), read });
        Query::new(body)
    }

    fn check_bound(&mut self, path: &KeyPath, text: &str, body: &Term, given: Vec<Name>, needed: &[Name]) {
        let Binding { bound, lacking } = Binding::of(body, given);
        for name in lacking.iter().chain(needed.iter().filter(|name| !bound.contains(name))) {
            let help = match name.as_str() {
                _ if lacking.contains(name) => "put a goal that gives it one before the sum".into(),
                _ if body.variables().contains(name) => {
                    "`not` and `count` give none, and each side of a `;` must".into()
                }
                VALUE => "write `Value` for the number, as in `mood(Who, fear, Value)`".into(),
                _ if bound.is_empty() => "use it in the condition".into(),
                _ => suggestion(name, bound.iter().map(Name::as_str)),
            };
            self.mistake(Code::Unbound, path, format!("nothing gives `{name}` a value"))
                .at_word(text, name)
                .help(help);
        }
    }

    fn check_names(&self, vocabulary: &Vocabulary<'_>, names: &OwnNames<'_>) -> Vec<Mistake> {
        let mut mistakes = Mistakes::default();
        for Written { path, text, head, body, read } in &self.written {
            vocabulary.check(path, text, &names.masked(body), &mut mistakes);
            let own = head.iter().filter_map(Term::predicate);
            for own in
                own.filter(|own| vocabulary.is_taken(own) || story_fact(&own.name, own.arity).is_some())
            {
                mistakes
                    .add(Code::Clash, path, format!("`{}` already means something here", own.name))
                    .at_word(text, &own.name)
                    .help("give the rule another name");
            }
            // A name with a capital letter is a variable, and would fit anybody.
            for name in body.variables().iter().filter(|name| !read.contains(name)) {
                let (mut uses, id) = (0, Name::from(name.to_lowercase()));
                body.walk(&mut |part| uses += usize::from(*part == Term::var(name)));
                if uses == 1 && vocabulary.is_entity(&id) {
                    mistakes
                        .add(Code::Unbound, path, format!("`{name}` is a variable, and fits anything"))
                        .at_word(text, name)
                        .help(format!("write `{id}` for that one, or `_` for any"));
                }
            }
        }
        mistakes.into_iter().collect()
    }
}
