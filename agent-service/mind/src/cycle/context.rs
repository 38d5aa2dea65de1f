//! A mind at one moment, as its faculties may read it.

use std::cell::Cell;
use std::sync::Arc;

use troupe_language::capitalised;
use troupe_logic::{Bindings, Facts, Gauges, Knowledge, Name, ProofError, Query, Term};
use troupe_model::{Annotation, Behaviour, Definitions, Dice, Id, Mood, Tick};

use crate::character::Persona;
use crate::cycle::Choice;
use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::recollection::recollections;
use crate::cycle::regard::{self, Regard};
use crate::cycle::turns::ANSWER_TICKS;
use crate::memory::Stimulus;
use crate::memory::absences::Absences;
use crate::memory::beliefs::Beliefs;
use crate::memory::bonds::Bonds;
use crate::memory::calendar::Calendar;
use crate::memory::constraints::Constraints;
use crate::memory::conversation::Conversations;
use crate::memory::edits::Edits;
use crate::memory::enquiries::Enquiries;
use crate::memory::episodes::Episodes;
use crate::memory::exchanges::Exchanges;
use crate::memory::history::BehaviourHistory;
use crate::memory::occasions::Stage;
use crate::memory::relationships::Relationships;
use crate::memory::shared::SharedState;

/// What a faculty can read of its mind, at one tick.
pub struct Context<'a> {
    /// The character's id.
    pub me: &'a Id,
    pub now: Tick,
    pub definitions: &'a Definitions,
    pub persona: &'a Persona,
    pub mood: Mood,
    /// The annotations of the place where the character is.
    pub annotations: &'a [Arc<Annotation>],
    /// What the mind has noticed and not yet answered, oldest first.
    pub stimuli: &'a [Stimulus],
    pub(crate) beliefs: &'a Beliefs,
    pub(crate) history: &'a BehaviourHistory,
    pub(crate) constraints: &'a Constraints,
    pub(crate) enquiries: &'a Enquiries,
    pub(crate) conversations: &'a Conversations,
    pub(crate) relationships: &'a Relationships,
    pub(crate) episodes: &'a Episodes,
    pub(crate) bonds: &'a Bonds,
    pub(crate) calendar: &'a Calendar,
    pub(crate) exchanges: &'a Exchanges,
    pub(crate) shared: &'a SharedState,
    pub(crate) edits: &'a Edits,
    pub(crate) absences: &'a Absences,
    /// Where this mind starts among a step's wordings.
    pub(crate) wording_offset: u32,
    pub(crate) failure: &'a Cell<Option<String>>,
    pub(crate) chance: Cell<u8>,
    /// The ticks for which the run that is being stepped has been in its interaction.
    pub(crate) elapsed: Cell<u64>,
    /// Whether a proof has read a gauge or a memory, or has gone wrong, so that its result must not be cached.
    pub(crate) is_volatile: Cell<bool>,
}

impl Gauges for Context<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        self.is_volatile.set(true);
        match name.as_str() {
            "tick" => self.now.0.try_into().ok(),
            "chance" => Some(self.chance.get().into()),
            "elapsed" => self.elapsed.get().try_into().ok(),
            _ => self.mood.get(name).copied().map(i64::from),
        }
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        self.is_volatile.set(true);
        recollections(self, goal)
    }
}

impl<'a> Context<'a> {
    /// The mind's beliefs.
    pub fn facts(&self) -> &'a Facts {
        self.beliefs.facts()
    }

    /// A number that the story's seed has drawn for this character, for a faculty that makes its own dice.
    pub fn seed(&self) -> u32 {
        self.wording_offset
    }

    /// Bindings with just `Me`.
    pub fn bindings(&self) -> Bindings {
        Bindings::default().with("Me", self.me)
    }

    /// The first proof of `query`. A condition that cannot be evaluated within its budget counts as false, and is reported.
    pub fn prove(&self, query: &Query, given: &Bindings) -> Option<Bindings> {
        self.reported(query, self.knowledge().first(query, given))
    }

    /// Every proof of `query`, in which `Me` is the character.
    pub fn prove_all(&self, query: &Query) -> Result<Vec<Bindings>, ProofError> {
        self.knowledge().all(query, &self.bindings())
    }

    pub(crate) fn knowledge(&self) -> Knowledge<'_> {
        Knowledge { theory: &self.definitions.theory, facts: self.facts(), gauges: self }
    }

    /// Turns a proof's error into a warning for the author, and a failure.
    pub(crate) fn reported(
        &self,
        query: &Query,
        proof: Result<Option<Bindings>, ProofError>,
    ) -> Option<Bindings> {
        proof.unwrap_or_else(|error| {
            self.is_volatile.set(true);
            self.failure
                .set(Some(format!("in a mind, the condition `{query}` counts as false, because {error}")));
            None
        })
    }

    pub(crate) fn believes<const N: usize>(&self, name: &str, args: [&Name; N]) -> bool {
        self.facts().has(name, &args.map(Term::from))
    }

    /// Whether a goal with no variables holds, by the world's rules.
    pub(crate) fn holds<const N: usize>(&self, name: &str, args: [&Name; N]) -> bool {
        self.prove(&Query::new(Term::new(name, args.map(Term::from))), &Default::default()).is_some()
    }

    /// Whether the mind believes `id` to be of `class`.
    pub fn is_a(&self, id: &Id, class: &str) -> bool {
        Knowledge::new(&self.definitions.theory, self.facts()).is_a(id, class)
    }

    /// Everything of `class` that the character perceives, except itself.
    pub fn in_view<'b>(&'b self, class: &'b str) -> impl Iterator<Item = &'a Id> + use<'a, 'b> {
        self.beliefs.in_view().iter().filter(move |id| *id != self.me && self.is_a(id, class))
    }

    /// The other people whom the character perceives.
    pub fn company(&self) -> impl Iterator<Item = &'a Id> + use<'a, '_> {
        cached::nearby(self).company.iter()
    }

    /// Whether an occasion of its own is under way in another place.
    pub(crate) fn is_late_host(&self) -> bool {
        self.episodes.occasions(self.facts()).any(|occasion| {
            (occasion.host, occasion.stage) == (self.me, Stage::UnderWay)
                && self.beliefs.whereabouts(self.me) != Some(occasion.place)
        })
    }

    /// What it thinks of `who`.
    pub(crate) fn regard(&self, who: &Id) -> Regard {
        regard::regard(self, who)
    }

    /// What `who` is to it: `friend`, `acquaintance` or `adversary`.
    pub(crate) fn relation(&self, who: &Id) -> &'a str {
        regard::relation(self, who)
    }

    /// The ticks that this character leaves to the other characters here, when only one of them need speak. Each
    /// works out the same order from the same `round`.
    pub fn turn_delay(&self, round: u64) -> u64 {
        ANSWER_TICKS * self.place_in_turn(round)
    }

    /// How many of the characters here come before this one in `round`.
    pub(crate) fn place_in_turn(&self, round: u64) -> u64 {
        let others = self.in_view("character");
        let (before, count) =
            others.fold((0, 1), |(before, count), other| (before + u64::from(other < self.me), count + 1));
        (before + round % count) % count
    }

    /// The place's annotations of this kind.
    pub fn annotated<'b>(&self, kind: &'b str) -> impl Iterator<Item = &'a Arc<Annotation>> + use<'a, 'b> {
        self.annotations.iter().filter(move |annotation| annotation.kind() == kind)
    }

    /// When a wait of `ticks` that was to end at `due` really ends. A wait stands still while this character
    /// is absent, and while any other is for whom `is_party` holds. Read every deadline through this or
    /// [`Self::waited`].
    pub fn postponed(&self, due: Tick, ticks: u64, is_party: impl Fn(&Id) -> bool) -> Tick {
        self.absences.postponed(due, ticks, is_party)
    }

    /// The ticks since `start`, less those in which this character or a party was absent.
    pub fn waited(&self, start: Tick, is_party: impl Fn(&Id) -> bool) -> u64 {
        self.absences.waited(start, self.now, is_party)
    }

    /// When the character last began `behaviour`.
    pub fn last_did(&self, behaviour: &Behaviour) -> Option<Tick> {
        self.history.last(&behaviour.id)
    }

    /// The character's name, to start a sentence with.
    pub(crate) fn name(&self) -> String {
        capitalised(&self.beliefs.called(self.me))
    }

    /// Bindings with `Me`, and the `Spot` where the character stands.
    pub(crate) fn bindings_here(&self) -> Bindings {
        cached::nearby(self).spot.iter().fold(self.bindings(), |given, spot| given.with("Spot", spot))
    }

    /// How far the present mood is from a behaviour's typical one, from 0 to 100, on the
    /// dimension where they differ most.
    pub fn distance(&self, behaviour: &Behaviour) -> i32 {
        choice::mood_distance(self, &behaviour.mood)
    }

    /// Whether the present mood is near enough to a behaviour's typical one.
    pub fn suits(&self, behaviour: &Behaviour) -> bool {
        choice::misfit(self, &behaviour.mood) == 0
    }

    /// `behaviour`, if it has rested and is relevant.
    pub fn ready(&self, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
        choice::has_rested(self, behaviour).then(|| choice::possible(self, behaviour, given))?
    }

    /// The best behaviour of `class` that can start, and that the character has not been told to avoid.
    pub fn best(&self, class: &str, given: &Bindings, dice: &mut Dice) -> Option<Choice> {
        choice::best_by(self, class, dice, |behaviour| choice::allowed(self, behaviour, given))
    }

    /// Gives `chance` a new value.
    pub(crate) fn roll(&self, dice: &mut Dice) {
        self.chance.set(dice.below(100) as u8);
    }
}
