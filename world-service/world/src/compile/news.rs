//! Compiles `[news]` and `[occasion]` into what each character is given with its lease.
//!
//! News is no fact of the world. An occasion is an entity that is in no place until it begins. So nobody can
//! perceive or ask for either, and only those who are said to know of one do.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use troupe_diagnostics::{Code, KeyPath};
use troupe_logic::{Fact, Name, Term};
use troupe_model::Id;
use troupe_vocabulary::Compiler;

use super::Entity;
use super::entities::{EntityCompiler, check_place, prose};
use super::streets::Streets;
use crate::spec::{NewsClass, OccasionSpec, PartOfDay, ThingSpec, WorldSpec};

/// A mind never forgets what it is given, and must have room left for what it sees.
const MAX_GIVEN: usize = 32;

/// A character must be able to say it within one line.
const MAX_NEWS_BYTES: usize = 300;

const DAYS: RangeInclusive<i64> = 1..=1_000_000;

/// For each character, the terms of [`troupe_model::Grant::given`].
#[derive(Default)]
pub(crate) struct Given(BTreeMap<Id, Vec<Term>>);

impl OccasionSpec {
    /// `occasion(Id, Host, Place, Day, Time, Every)`, where `Every` is 0 if it is held once.
    fn fact(&self, id: &Id) -> Option<Fact> {
        let (day, every) = (self.day.unwrap_or(1).into(), self.every.unwrap_or(0).into());
        let time = Term::atom(self.time.unwrap_or(PartOfDay::Evening).name());
        let (host, place) = (self.host.as_ref()?.into(), self.place.as_ref()?.into());
        Some(Fact::new("occasion", [id.into(), host, place, Term::Int(day), time, Term::Int(every)]))
    }
}

impl EntityCompiler<'_, '_> {
    pub(super) fn occasions(&mut self, classes: &BTreeMap<Name, Entity>) {
        let spec = self.spec;
        for (id, occasion) in &spec.occasion {
            let path = KeyPath::of(&["occasion", id]);
            if spec.day.is_none() {
                let mistake = self.compiler.mistakes.add(Code::Missing, &path, "this world has no day");
                mistake.in_key().help("an occasion needs a clock: add the table [day], which may be empty");
            }
            match &occasion.host {
                Some(host) => check_character(self.compiler, spec, &path.key("host"), host),
                None => missing(self.compiler, &path, "this occasion has no host", "host"),
            }
            match &occasion.place {
                Some(place) => check_place(self.compiler, spec, &path.key("place"), place),
                None => missing(self.compiler, &path, "this occasion has no place", "place"),
            }
            for (key, days) in [("day", occasion.day), ("every", occasion.every)] {
                self.compiler.mistakes.check_range(&path.key(key), days.unwrap_or(1), DAYS);
            }
            let thing = ThingSpec {
                name: occasion.name.clone(),
                also: occasion.also.clone(),
                look: occasion.look.clone(),
                ..ThingSpec::default()
            };
            self.add(&path, id, &thing, &["occasion".into()], classes);
            self.facts.extend(occasion.fact(id));
        }
    }
}

impl Given {
    pub(super) fn compile(
        compiler: &mut Compiler<'_>,
        spec: &WorldSpec,
        entities: &BTreeMap<Id, Entity>,
        streets: &Streets,
    ) -> Self {
        let mut given = Self::default();
        let called =
            |id: &Id| Some(Term::new("called", [id.into(), Term::text(entities.get(id)?.noun.definite())]));
        for (id, news) in &spec.news {
            let (path, text) = (KeyPath::of(&["news", id]), prose(&news.text).replace('\n', " "));
            compiler.id(&path, id);
            if text.is_empty() {
                missing(compiler, &path, "this news has no words", "text");
            } else if text.len() > MAX_NEWS_BYTES {
                let message = format!("news may have at most {MAX_NEWS_BYTES} bytes");
                compiler.mistakes.add(Code::OutOfRange, &path.key("text"), message).help("shorten it");
            }
            let mut knowers = knowers(compiler, spec, &path, &news.known_to);
            let subject = news.about.as_ref().filter(|about| spec.cast.contains_key(*about));
            if !news.unknown_to_subject {
                knowers.extend(subject);
            } else if let Some(subject) = subject.filter(|subject| knowers.contains(subject)) {
                let (path, message) =
                    (path.key("unknown_to_subject"), format!("\"{subject}\" is in `known_to`"));
                compiler.mistakes.add(Code::Clash, &path, message).help("remove one or the other");
            }
            if knowers.is_empty() {
                missing(compiler, &path, "nobody knows this news", "known_to");
            }
            let Some(about) = &news.about else {
                missing(compiler, &path, "this news is about nobody and nothing", "about");
                continue;
            };
            if !entities.contains_key(about) {
                let known = entities.keys().map(Name::as_str);
                compiler.mistakes.unknown(&path.key("about"), "place, thing or character", about, known);
            }
            let claim = Term::new("fact", [about.into(), Term::text(text.trim_end_matches('.'))]);
            given.give(compiler, &path, knowers, claim, &news.is, called(about));
        }
        for (id, occasion) in &spec.occasion {
            let path = KeyPath::of(&["occasion", id]);
            let mut knowers = knowers(compiler, spec, &path, &occasion.known_to);
            knowers.extend(&occasion.host);
            let Some(fact) = occasion.fact(id) else { continue };
            let names = [id].into_iter().chain(&occasion.host).chain(&occasion.place).filter_map(called);
            let exits = occasion.place.iter().flat_map(|place| streets.leading_to(place));
            let facts = names.chain(exits.map(|exit| exit.term().clone()));
            given.give(compiler, &path, knowers, fact.term().clone(), &[], facts);
        }
        for (id, occasion) in spec.occasion.iter().filter(|(_, occasion)| !occasion.known_to.is_empty()) {
            let Some(host) = &occasion.host else { continue };
            let guests = Term::list(occasion.known_to.iter().map(Term::from));
            given.0.entry(host.clone()).or_default().push(Term::new("known_to", [id.into(), guests]));
        }
        given
    }

    fn give(
        &mut self,
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        knowers: BTreeSet<&Id>,
        claim: Term,
        classes: &[NewsClass],
        facts: impl IntoIterator<Item = Term>,
    ) {
        let classes = classes.iter().chain([&NewsClass::Newsworthy]).map(|class| Term::atom(class.name()));
        let term = Term::new("given", [claim, Term::list(classes), Term::list(facts)]);
        for who in knowers {
            let own = self.0.entry(who.clone()).or_default();
            own.push(term.clone());
            if own.len() == MAX_GIVEN + 1 {
                let message =
                    format!("\"{who}\" knows of more than {MAX_GIVEN} pieces of news and occasions");
                let mistake = compiler.mistakes.add(Code::OutOfRange, path, message);
                mistake.in_key().help("put what everybody knows in its subject's `known`");
            }
        }
    }

    pub fn to(&self, character: &Id) -> Vec<Term> {
        self.0.get(character).cloned().unwrap_or_default()
    }
}

fn knowers<'a>(
    compiler: &mut Compiler<'_>,
    spec: &WorldSpec,
    path: &KeyPath,
    ids: &'a [Id],
) -> BTreeSet<&'a Id> {
    for (index, who) in ids.iter().enumerate() {
        check_character(compiler, spec, &path.key("known_to").index(index), who);
    }
    ids.iter().collect()
}

fn check_character(compiler: &mut Compiler<'_>, spec: &WorldSpec, path: &KeyPath, id: &Id) {
    if !spec.cast.contains_key(id) {
        compiler.mistakes.unknown(path, "character", id, spec.cast.keys().map(Name::as_str));
    }
}

fn missing(compiler: &mut Compiler<'_>, path: &KeyPath, message: &str, key: &str) {
    compiler.mistakes.add(Code::Missing, path, message).in_key().help(format!("give it `{key}`"));
}
