//! A mind at one moment, as its faculties may read it.

use std::cell::Cell;
use std::sync::Arc;

use troupe_logic::{Bindings, Facts, Gauges, Knowledge, Name, ProofError, Query};
use troupe_model::{Annotation, Behaviour, Definitions, Dice, Id, Mood, Tick};

use crate::character::Persona;
use crate::faculty::duty::Ledger;
use crate::faculty::plan::social::Edits;
use crate::memory::Stimulus;
use crate::memory::absences::Absences;
use crate::memory::beliefs::Beliefs;
use crate::memory::constraints::Constraints;
use crate::memory::history::Done;
use crate::memory::questions::Enquiries;

/// Long enough for one character to answer, and for the next to hear that it has.
const TURN_TICKS: u64 = 4;

pub struct Context<'a> {
    pub me: &'a Id,
    pub now: Tick,
    pub definitions: &'a Definitions,
    pub persona: &'a Persona,
    pub mood: Mood,
    /// Those of the place where it is.
    pub annotations: &'a [Arc<Annotation>],
    /// What it has noticed and not yet answered, oldest first.
    pub stimuli: &'a [Stimulus],
    pub(crate) beliefs: &'a Beliefs,
    pub(crate) history: &'a Done,
    pub(crate) constraints: &'a Constraints,
    pub(crate) enquiries: &'a Enquiries,
    pub(crate) ledger: &'a Ledger,
    pub(crate) edits: &'a Edits,
    pub(crate) absences: &'a Absences,
    /// Where this mind starts among a step's wordings.
    pub(crate) quirk: u32,
    pub(crate) failure: &'a Cell<Option<String>>,
    pub(crate) chance: Cell<u8>,
    /// The ticks for which the run that is being stepped has been in its interaction.
    pub(crate) elapsed: Cell<u64>,
    /// Whether a proof has read a gauge or gone wrong, and so says nothing of the next moment.
    pub(crate) is_passing: Cell<bool>,
}

impl Gauges for Context<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        self.is_passing.set(true);
        match name.as_str() {
            "tick" => self.now.0.try_into().ok(),
            "chance" => Some(self.chance.get().into()),
            "elapsed" => self.elapsed.get().try_into().ok(),
            _ => self.mood.get(name).copied().map(i64::from),
        }
    }
}

impl<'a> Context<'a> {
    pub fn facts(&self) -> &'a Facts {
        self.beliefs.facts()
    }

    /// Just `Me`.
    pub fn bindings(&self) -> Bindings {
        Bindings::default().with("Me", self.me)
    }

    /// A condition that cannot be evaluated within its budget counts as false, and is reported.
    pub fn prove(&self, query: &Query, given: &Bindings) -> Option<Bindings> {
        self.reported(query, self.knowledge().first(query, given))
    }

    pub(crate) fn knowledge(&self) -> Knowledge<'_> {
        Knowledge { theory: &self.definitions.theory, facts: self.facts(), gauges: self }
    }

    pub(crate) fn reported(
        &self,
        query: &Query,
        proof: Result<Option<Bindings>, ProofError>,
    ) -> Option<Bindings> {
        proof.unwrap_or_else(|error| {
            self.is_passing.set(true);
            self.failure
                .set(Some(format!("in a mind, the condition `{query}` counts as false, because {error}")));
            None
        })
    }

    pub fn is_a(&self, id: &Id, class: &str) -> bool {
        Knowledge::new(&self.definitions.theory, self.facts()).is_a(id, class)
    }

    /// All that it perceives of `class`, itself aside.
    pub fn in_view<'b>(&'b self, class: &'b str) -> impl Iterator<Item = &'a Id> + use<'a, 'b> {
        self.beliefs.in_view().iter().filter(move |id| *id != self.me && self.is_a(id, class))
    }

    pub fn company(&self) -> impl Iterator<Item = &'a Id> + use<'a, '_> {
        self.scene().company.iter()
    }

    /// The ticks that it leaves to the other characters here, when only one of them need speak. Each
    /// works out the same order from the same `round`.
    pub fn turn_delay(&self, round: u64) -> u64 {
        let others = self.in_view("character");
        let (before, count) =
            others.fold((0, 1), |(before, count), other| (before + u64::from(other < self.me), count + 1));
        TURN_TICKS * ((before + round % count) % count)
    }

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

    pub fn last_did(&self, behaviour: &Behaviour) -> Option<Tick> {
        self.history.last(&behaviour.id)
    }

    /// Gives `chance` a new value.
    pub(crate) fn roll(&self, dice: &mut Dice) {
        self.chance.set(dice.below(100) as u8);
    }
}
