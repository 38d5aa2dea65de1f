//! The minds of one run, run again against its journal. Everything that reads a mind shares this one rerun.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use troupe_logic::{Name, Term};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::recollection::{Episode, Source};
use troupe_sim::interview::{self, Reply};
use troupe_sim::{Rerun, RerunError};
use troupe_world::Entry;

use super::own_facts::{EPISODE, THINKS};

pub(super) struct Minds {
    rerun: Rerun,
    /// For each character, made when it is first wanted after a turn.
    views: BTreeMap<Name, OnceCell<Result<View, String>>>,
}

struct View {
    portrait: Box<Portrait>,
    /// Its `thinks` and `episode` facts.
    facts: Vec<Term>,
}

impl Minds {
    /// `cast` is the characters that Troupe's own minds play.
    pub fn new(cast: &[Name]) -> Self {
        Self {
            rerun: Rerun::new(None),
            views: cast.iter().map(|who| (who.clone(), OnceCell::new())).collect(),
        }
    }

    pub fn feed(&mut self, entry: &Entry) -> Result<(), RerunError> {
        if self.rerun.feed(entry.clone())? {
            self.views.values_mut().for_each(|view| *view = OnceCell::new());
        }
        Ok(())
    }

    pub fn cast(&self) -> impl Iterator<Item = &Name> {
        self.views.keys()
    }

    /// The facts that may fit a goal about memory.
    pub fn recall(&self, goal: &Term) -> Vec<Term> {
        let (THINKS | EPISODE, [holder, ..]) = goal.parts() else { return self.rerun.recall(goal) };
        let holders = self.cast().filter(|who| holder.as_atom().is_none_or(|holder| holder == *who));
        let views = holders.filter_map(|who| self.view(who).ok());
        super::fitting(goal, views.flat_map(|view| &view.facts))
    }

    /// Asks as `troupe ask` does. Returns the character's name too.
    pub fn ask(&self, who: &Name, words: &str, listener: Option<&str>) -> Result<(String, Reply), String> {
        let portrait = self.rerun.portrait(&interview::inquiry(who, words, listener)?)?;
        let reply = Reply::of(&portrait, &mut |teller| Ok((*self.view(teller)?.portrait).clone()));
        Ok((portrait.name, reply.ok_or_else(|| format!("the mind of {who} answers no questions"))?))
    }

    fn view(&self, who: &Name) -> Result<&View, String> {
        let view = self.views.get(who).ok_or_else(|| format!("\"{who}\" has no mind of Troupe's."))?;
        let view = view.get_or_init(|| self.rerun.portrait(&Inquiry::of(who)).map(View::of));
        view.as_ref().map_err(String::clone)
    }
}

impl View {
    fn of(portrait: Box<Portrait>) -> Self {
        let me = || Term::from(&portrait.character);
        let beliefs = portrait.beliefs.iter();
        let beliefs = beliefs.filter_map(|belief| Some(Term::new(THINKS, [me(), belief.fact.parse().ok()?])));
        let episodes = portrait.episodes.iter().filter_map(|episode: &Episode| {
            let source = Term::atom(match episode.source {
                Source::Seen => "seen",
                Source::Told => "told",
                Source::Given => "given",
                Source::WorkedOut => "worked_out",
                Source::Lie => "lie",
            });
            let (credence, strength) =
                (Term::Int(episode.credence.into()), Term::Int(episode.strength.into()));
            Some(Term::new(EPISODE, [me(), episode.claim.parse().ok()?, source, credence, strength]))
        });
        let facts = beliefs.chain(episodes).collect();
        Self { portrait, facts }
    }
}
