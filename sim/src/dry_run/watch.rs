//! Watches one run, a tick at a time, for the pieces that have yet to happen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_authoring::LoadedPack;
use troupe_logic::{Knowledge, Query, Term, Use, uses};
use troupe_mind::Survey;
use troupe_model::headway::{Headway, Stage};
use troupe_model::{Event, Id, Tick};
use troupe_world::{Entry, EventRecord};

use super::coverage::{Coverage, Miss};
use super::pieces::{Kind, Piece, pieces};
use super::stand_in::StandIn;
use super::{Company, Setting, world_pieces};
use crate::Sim;

/// How many of a tick's events are shown to a mind that did not perceive them.
const MAX_UNPERCEIVED: usize = 16;

/// How many different warnings of the runs are kept.
const MAX_TROUBLES: usize = 50;

/// The sources of acts that any character does with nothing written for it.
const IDLE_SOURCES: [&str; 3] = ["believability", "response", "talk"];

/// A run as it stands once its minds have had their turn.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub sim: &'a Sim,
    pub loaded: &'a LoadedPack,
    pub now: Tick,
    /// What has been committed since the last moment.
    pub entries: &'a [Entry],
}

impl<'a> Moment<'a> {
    /// What is really true.
    pub fn world(&self) -> Knowledge<'a> {
        let (theory, facts) = (&self.loaded.compiled.definitions.theory, &self.sim.world().state().facts);
        Knowledge { theory, facts, gauges: self.sim }
    }

    pub fn holds(&self, query: &Query) -> bool {
        matches!(self.world().first(query, &Default::default()), Ok(Some(_)))
    }

    pub fn place_of(&self, who: &Id) -> Option<&'a Id> {
        self.world().facts.value("in", who)?.as_atom()
    }

    pub fn has_role(&self, who: &Id, role: &str) -> bool {
        self.world().facts.has("role", &[who.into(), Term::atom(role)])
    }

    pub fn events(&self) -> impl Iterator<Item = &'a Arc<Event>> + use<'a> {
        self.entries.iter().filter_map(Entry::story)
    }

    /// Those who might do `piece` now. A visitor gives no hints, and a pupil does its teacher's duty.
    pub fn doers(&self, piece: &'a Piece) -> impl Iterator<Item = &'a Id> + use<'a> {
        let moment = *self;
        let lessons = self.world().facts.all("was_taught", 3).iter().filter(move |lesson| {
            piece.kind == Kind::Duty
                && lesson.args()[1].as_atom() == Some(&piece.name)
                && piece.doers.iter().any(|teacher| lesson.args()[2].as_atom() == Some(teacher))
        });
        let own = piece
            .doers
            .iter()
            .filter(move |who| piece.kind != Kind::Hint || !moment.has_role(who, "visitor"));
        own.chain(lessons.filter_map(|lesson| lesson.subject()))
    }
}

impl Coverage {
    /// Plays `sim`, a new lockstep run of `loaded`, to its end. After each tick, `go_on` is given the number of
    /// pieces that have yet to happen, and may stop it. Watching does not change the story.
    pub(crate) fn watch(
        &mut self,
        sim: &mut Sim,
        loaded: &LoadedPack,
        setting: &Setting,
        go_on: &mut dyn FnMut(Tick, usize) -> bool,
    ) {
        let pending = pieces(loaded).into_iter().filter_map(|piece| Some((self.record_of(&piece)?, piece)));
        let mut pending: Vec<(usize, Piece)> = pending.collect();
        let mut stand_in =
            (setting.company == Company::StandIn).then(|| StandIn::join(sim, loaded, setting.seed)).flatten();
        let (mut entries, mut last, is_test) =
            (Vec::new(), None, matches!(setting.company, Company::Test(_)));
        self.runs += 1;
        self.refusals.begin_run();
        sim.keep_journal(None);
        while sim.step() {
            entries.extend(sim.take_segment().unwrap_or_default().entries);
            let now = sim.world().state().tick;
            let has_had_turn = sim.host(0).has_thought(now) || sim.world().is_finished();
            if !has_had_turn || last.replace(now) == Some(now) {
                continue;
            }
            self.ticks += u64::from(!sim.world().is_finished());
            pending.retain(|(record, _)| !self.records[*record].is_settled());
            // What is seen once the run is over belongs to its last tick.
            let now = Tick(now.0 - u64::from(sim.world().is_finished()));
            let moment = Moment { sim, loaded, now, entries: &entries };
            self.observe(moment, setting, &pending);
            if let Some(stand_in) = &mut stand_in
                && let Some(line) = stand_in.next_line(moment, &pending, self)
            {
                sim.type_line(stand_in.link, &line);
                sim.read(stand_in.link);
            }
            entries.clear();
            // A test judges its own story and warnings.
            if !is_test {
                sim.take_story();
                self.keep_troubles(sim.take_warnings(), setting);
            }
            if !go_on(now, self.left()) {
                break;
            }
        }
        self.keep_troubles(sim.fault().map(String::from), setting);
    }

    pub(super) fn keep_troubles(&mut self, troubles: impl IntoIterator<Item = String>, setting: &Setting) {
        for trouble in troubles.into_iter().take(MAX_TROUBLES.saturating_sub(self.troubles.len())) {
            self.troubles.entry(trouble).or_insert_with(|| setting.clone());
        }
    }

    fn observe(&mut self, moment: Moment<'_>, setting: &Setting, pending: &[(usize, Piece)]) {
        for event in moment.events() {
            if let Some(actor) = &event.actor
                && event.answers.is_none()
                && !IDLE_SOURCES.contains(&event.source.as_str())
            {
                self.fidgeters.remove(actor);
            }
        }
        if setting.company == Company::Nobody {
            self.refusals.observe(moment, setting);
        }
        let mut by_mind = BTreeMap::<&Id, Vec<&(usize, Piece)>>::new();
        for each @ (record, piece) in pending {
            if piece.kind.is_in_minds() {
                moment.doers(piece).for_each(|who| by_mind.entry(who).or_default().push(each));
            } else if let Some(headway) = world_pieces::headway(moment, piece, self.records[*record].stage())
            {
                self.keep(moment, setting, *record, None, headway);
            }
        }
        let story =
            moment.entries.iter().filter_map(Entry::event_record).filter(|record| record.event.is_story());
        let story: Vec<(&EventRecord, BTreeSet<&Id>)> =
            story.map(|record| (record, record.audience.iter().collect())).collect();
        for (who, pieces) in by_mind {
            let Some(mind) = moment.sim.mind(who) else { continue };
            let events = |is_perceived: bool| {
                let others = story.iter().filter(|(record, _)| record.event.actor.as_ref() != Some(who));
                let chosen = others.filter(move |(_, audience)| audience.contains(who) == is_perceived);
                chosen.map(|(record, _)| record.event.clone())
            };
            let (perceived, unperceived) =
                (Vec::from_iter(events(true)), Vec::from_iter(events(false).take(MAX_UNPERCEIVED)));
            let survey =
                Survey { facts: moment.world().facts, perceived: &perceived, unperceived: &unperceived };
            let asked = Vec::from_iter(pieces.iter().map(|(_, piece)| (&piece.id, piece.lent.as_ref())));
            for ((record, _), headway) in pieces.into_iter().zip(mind.headway(moment.now, survey, &asked)) {
                if let Some(headway) = headway {
                    self.keep(moment, setting, *record, Some(who), headway);
                }
            }
        }
    }

    fn keep(
        &mut self,
        moment: Moment<'_>,
        setting: &Setting,
        record: usize,
        who: Option<&Id>,
        headway: Headway,
    ) {
        let is_plain = |goal: &&Term| matches!(uses(goal)[..], [Use::Goal(only)] if only == *goal);
        let goal = headway
            .goal
            .as_ref()
            .filter(is_plain)
            .filter(|_| matches!(headway.stage, Stage::Condition | Stage::Failed));
        let is_unknown = who.is_some() && goal.is_some_and(|goal| moment.holds(&Query::new(goal.clone())));
        // A piece that is its to do, and that fails, has a warning of its own.
        let piece = &self.records[record].piece;
        let has_role = piece.lent.as_ref().is_some_and(|lent| lent.behaviour.role().is_some());
        if let Some(who) = who.filter(|_| headway.stage >= if has_role { Stage::Place } else { Stage::Begun })
        {
            self.fidgeters.remove(who);
        }
        let (who, setting) = (who.cloned(), setting.clone());
        self.records[record].keep(Miss { headway, who, tick: moment.now, setting, is_unknown });
    }
}
