//! Works out what a hint suggests to a visitor, and has the visitor try it.

use serde::{Deserialize, Serialize};
use troupe_language::advised_clauses;
use troupe_logic::{Name, Term};
use troupe_model::reason::with_logic;
use troupe_model::{Event, Id, Step, Tick, is_default};

use crate::cycle::reasons::act_in_words;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::faculty::common::commands::Listener;
use crate::memory::absences::alone;

/// How long a visitor thinks a hint over, and how long it remains worth trying.
const MULLS_TICKS: u64 = 3;
const WORTH_TRYING_TICKS: u64 = 30;

/// The behaviour of following a hint, and the mark of its proposal.
const FOLLOW: Name = Name::fixed("hint.follow");

/// `go_to(Goal)` stands for a journey where a lead has an act.
const GO_TO: &str = "go_to";

/// The last hint that a visitor was given, until it has done all that the hint suggests.
#[derive(Serialize, Deserialize)]
pub(super) struct Lead {
    from: Id,
    /// What the hint suggests first, if it could make anything of it.
    act: Option<Term>,
    due: Tick,
    /// The clauses that come after. Each is read when its turn comes, since it may name what is in the next room.
    #[serde(default, skip_serializing_if = "is_default")]
    rest: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    is_begun: bool,
}

/// Reads a hint's words. `about` has the ids that the world took them to concern.
struct Reader<'a, 'b> {
    listener: Listener<'a, 'b>,
    about: &'a [Id],
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(cx: &'a Context<'b>, from: &'a Id, about: &'a [Id]) -> Self {
        Self { listener: Listener { cx, example: None, speaker: from, listener: cx.me }, about }
    }

    fn is_at_hand(&self, id: &Id) -> bool {
        self.listener.cx.beliefs.in_view().contains(id) && self.listener.cx.is_a(id, "thing")
    }

    /// Whether `id` is a thing that it believes to be in another place.
    fn is_elsewhere(&self, id: &Id) -> bool {
        let cx = self.listener.cx;
        let is_other = |place| Some(place) != cx.beliefs.whereabouts(cx.me) && cx.is_a(place, "place");
        cx.is_a(id, "thing") && cx.beliefs.place_of(id).is_some_and(is_other)
    }

    /// Whether `id` is another place, which it may know only as where an exit leads.
    fn is_other_place(&self, id: &Id) -> bool {
        let cx = self.listener.cx;
        let mut exits = cx.facts().all("exit", 3).iter();
        Some(id) != cx.beliefs.whereabouts(cx.me)
            && (cx.is_a(id, "place") || exits.any(|exit| exit.args()[2].as_atom() == Some(id)))
    }

    /// What `said` tells it to do in so many words.
    fn command(&self, said: &str) -> Option<Term> {
        let listener = &self.listener;
        let journey = || listener.pointed_to(said, true).or_else(|| self.destination(said));
        let at_hand = listener.command_about(said, |id| self.is_at_hand(id));
        at_hand
            .or_else(|| listener.command_about(said, |id| self.is_elsewhere(id)))
            .or_else(|| journey().map(|goal| Term::new(GO_TO, [Term::Atom(goal)])))
    }

    /// The goal of "go to the mill". It may never have heard of the mill, and must then look for it.
    fn destination(&self, said: &str) -> Option<Id> {
        let (cx, goal) = (self.listener.cx, troupe_language::destination(said)?);
        let known = self.listener.mentioned(goal, |id| self.is_other_place(id) || self.is_elsewhere(id));
        let is_new = |id: &&Id| !cx.is_a(id, "entity") && self.listener.mentioned(goal, |_| true).is_none();
        known.or_else(|| self.about.iter().find(is_new).cloned())
    }

    /// A look at the thing that `said` names, or else a journey to where it points.
    fn allusion(&self, said: &str) -> Option<Term> {
        let listener = &self.listener;
        let examine = |thing: Id| Term::new("examine", [Term::Atom(thing)]);
        let place = || {
            listener
                .pointed_to(said, false)
                .or_else(|| listener.mentioned(said, |id| self.is_other_place(id)))
        };
        let at_hand = listener.mentioned(said, |id| self.is_at_hand(id)).map(examine);
        at_hand
            .or_else(|| listener.mentioned(said, |id| self.is_elsewhere(id)).map(examine))
            .or_else(|| place().map(|goal| Term::new(GO_TO, [Term::Atom(goal)])))
    }

    /// The first thing to try, and the clauses that are left.
    fn read(&self, said: &str) -> (Option<Term>, Vec<String>) {
        let mut clauses = advised_clauses(said);
        match clauses.iter().enumerate().find_map(|(index, clause)| Some((index, self.command(clause)?))) {
            Some((index, act)) => (Some(act), clauses.split_off(index + 1)),
            None => {
                // The "and" may have joined things, and not clauses.
                let whole = clauses.join(" and ");
                (self.command(&whole).or_else(|| self.allusion(&whole)), Vec::new())
            }
        }
    }
}

/// The steps of going to whatever `act` is about, and doing it.
fn steps_of(cx: &Context<'_>, act: &Term) -> Vec<Step> {
    let go = |to: &Term| Step::Go { to: to.clone(), covered: 0 };
    if let (GO_TO, [goal]) = act.parts() {
        return vec![go(goal)];
    }
    let thing = act.args().iter().find(|arg| arg.as_atom().is_some_and(|id| cx.is_a(id, "thing")));
    thing.map(go).into_iter().chain([Step::Act(vec![act.clone()])]).collect()
}

impl Lead {
    /// A demonstration is copied. Words are searched for something to do, somewhere to go or something to look at.
    pub fn of(cx: &Context<'_>, event: &Event, from: &Id) -> Self {
        let about = event.meaning.as_ref().map_or(&[][..], |meaning| &meaning.about);
        let (act, rest) = match event.words() {
            Some(words) => Reader::new(cx, from, about).read(words),
            None => {
                ((!event.is("emote")).then(|| Term::new(&event.act, event.args.iter().cloned())), Vec::new())
            }
        };
        let due = event.tick + event.speaking_ticks() + MULLS_TICKS;
        Self { from: from.clone(), act, due, rest, is_begun: false }
    }

    pub fn is_stale(&self, cx: &Context<'_>) -> bool {
        cx.waited(self.due, alone) > WORTH_TRYING_TICKS
    }

    /// Keeps the rest of the hint fresh while the visitor is busy with the start of it.
    pub fn acted(&mut self, now: Tick) {
        if self.is_begun {
            self.due = now;
        }
    }

    /// What is left once the proposal with this `mark` has begun.
    pub fn after(mut self, mark: &Term) -> Option<Self> {
        if mark.parts().0 != FOLLOW.as_str() {
            return None;
        } else if std::mem::replace(&mut self.is_begun, true) {
            self.rest.drain(..self.rest.len().min(1));
        }
        (!self.rest.is_empty()).then_some(self)
    }

    pub fn follow(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        if cx.now < self.due {
            agenda.wake_by(self.due);
            return None;
        }
        let act = match self.is_begun {
            true if agenda.is_running(&FOLLOW) => return None,
            true => Some(Reader::new(cx, &self.from, &[]).command(self.rest.first()?)?),
            false => self.act.clone(),
        };
        let from = cx.beliefs.called(&self.from);
        let (steps, reason) = match &act {
            Some(act) => {
                let remark = (!self.is_begun && act.parts().0 != "examine").then(|| Step::call("hint_taken"));
                let steps = remark.into_iter().chain(steps_of(cx, act)).collect();
                (
                    steps,
                    with_logic(
                        &format!("{from} has hinted at what to do: {}", act_in_words(cx, act)),
                        &act.to_string(),
                    ),
                )
            }
            None => (
                vec![Step::call("hint_missed")],
                format!("{} can make nothing of a hint from {from}.", cx.name()),
            ),
        };
        let choice = Choice::of(FOLLOW, steps, cx.bindings().with("Who", &self.from));
        let mark = Term::new(FOLLOW, [(&self.from).into()]);
        agenda.propose_answer(Proposal { choice, answers: None, fit: 50, mark, reason });
        Some(())
    }
}
