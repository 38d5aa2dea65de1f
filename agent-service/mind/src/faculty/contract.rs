//! What a mind asks of a faculty, and what a faculty may change in return.

use serde::de::DeserializeOwned;
use serde_json::Value;
use troupe_logic::{Bindings, Fact, Facts, Name, Term};
use troupe_model::headway::Headway;
use troupe_model::portrait::{Candidate, Portrait, Verdict};
use troupe_model::recollection::{Interview, Testimony};
use troupe_model::{Answer, Behaviour, Demand, Dice, Event, Id, Mood, Question, Tick, Trait};

use super::MindSpec;
use crate::character::{KeySet, Persona};
use crate::cycle::{Agenda, Context, Outlook, Proposal};
use crate::memory::{Conversation, Exchange, Opinion, Shared, Stimulus};

/// One source of a character's behaviour. Only `name`, `period` and `propose` are required.
///
/// A faculty must decide with integers and the agenda's dice, so that a seed replays it.
pub trait Faculty: Send {
    // What it is.

    /// The name of its section in a checkpoint.
    fn name(&self) -> Name;

    /// The usual ticks in which it builds up the energy to act unprompted.
    fn period(&self, persona: &Persona) -> u32;

    /// The keys that it adds to a character's file.
    fn keys(&self) -> Option<KeySet> {
        None
    }

    /// The starting value of the state that it shares with other faculties.
    fn shared(&self) -> Option<Box<dyn Shared>> {
        None
    }

    /// The classes from which it starts behaviours unprompted.
    fn classes(&self) -> &'static [&'static str] {
        &[]
    }

    /// The `source` of the acts of the behaviour with this mark.
    fn source(&self, _mark: &Term) -> Name {
        self.name()
    }

    /// Every value that [`Self::source`] can return.
    fn sources(&self) -> Vec<Name> {
        vec![self.name()]
    }

    /// Whether any answer uses up its energy too, so that a character does not chatter over a conversation.
    fn only_fills_silence(&self) -> bool {
        false
    }

    /// Whether a refused step of the behaviour with this mark is tried again for a while.
    fn persists(&self, _mark: &Term) -> bool {
        false
    }

    /// Whether the behaviour with this mark is given up when another takes the character elsewhere.
    fn is_local(&self, _mark: &Term) -> bool {
        false
    }

    // Sensing. A new host replays events and directions from the journal.

    /// Takes in another's act.
    fn witness(&mut self, _cx: &Context<'_>, _event: &Event, _stimulus: &Stimulus) -> Vec<Upshot> {
        Vec::new()
    }

    /// Takes in the character's own act, once it is committed.
    fn acted(&mut self, _cx: &Context<'_>, _event: &Event) -> Vec<Upshot> {
        Vec::new()
    }

    /// Takes in the world's answer to a question.
    fn hear_answer(&mut self, _cx: &Context<'_>, _answer: &Answer) -> Vec<Upshot> {
        Vec::new()
    }

    /// Refuses a direction that cannot be followed just now. The error is for the director.
    fn vet(&self, _cx: &Context<'_>, _demand: &Demand) -> Result<(), String> {
        Ok(())
    }

    /// Takes in a direction that the mind has accepted.
    fn directed(&mut self, _cx: &Context<'_>, _demand: &Demand) -> Vec<Upshot> {
        Vec::new()
    }

    // Deciding.

    /// What it takes to be true without having seen it. Conditions can read these facts.
    fn suppose(&self, _now: Tick) -> Vec<Fact> {
        Vec::new()
    }

    /// Updates its state from what the mind has sensed. It is called before each decision.
    fn reflect(&mut self, _cx: &Context<'_>) -> Vec<Upshot> {
        Vec::new()
    }

    /// The id of a behaviour that an author wrote for `stimulus`, and that it would propose, if that fits at least
    /// as closely as `least` by [`Stimulus::fit`]. A character that has one answers a room's line before the others,
    /// and joins in other characters' talk.
    fn written_answer(&self, _cx: &Context<'_>, _stimulus: &Stimulus, _least: i32) -> Option<Name> {
        None
    }

    /// Adds what it wants and intends, for the character to speak of when it is asked.
    fn disclose(&self, _cx: &Context<'_>, _outlook: &mut Outlook) {}

    /// Puts what it would like to start on the agenda.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>);

    /// A reason for the proposal that has won, if it costs too much to word for every proposal.
    fn full_reason(&self, _cx: &Context<'_>, _proposal: &Proposal) -> Option<String> {
        None
    }

    /// Whether it is in the middle of something for which the daily routine must wait. `has_led` is whether it was the
    /// last to take the character to another place.
    fn has_errand(&self, cx: &Context<'_>, agenda: &Agenda<'_>, has_led: bool) -> bool {
        let mut outlook = Outlook::default();
        if has_led || agenda.candidates.iter().any(|candidate| candidate.faculty == self.name()) {
            self.disclose(cx, &mut outlook);
        }
        !outlook.steps.is_empty()
    }

    /// What to do in place of the best of `class`, which any faculty's behaviour has called with `given`. A behaviour
    /// with no steps leaves it out.
    fn improvise(
        &self,
        _cx: &Context<'_>,
        _outlook: &Outlook,
        _class: &str,
        _given: &Bindings,
        _dice: &mut Dice,
    ) -> Option<Behaviour> {
        None
    }

    /// The proposal with this mark has begun. A new host replays this call from the journal, so
    /// what is recorded here survives a crash.
    fn began(&mut self, _mark: &Term, _now: Tick) {}

    // Saving.

    /// Its state, and the version of the form that it is in.
    fn save(&self) -> Option<(u32, Value)> {
        None
    }

    /// Takes back what [`Self::save`] gave. The error is for the operator.
    fn restore(&mut self, _version: u32, _state: Value) -> Result<(), String> {
        Ok(())
    }

    /// Writes what it has learned into the character's keys, for `troupe character export`.
    fn export(&self, _cx: &Context<'_>, _spec: &mut MindSpec) {}

    // Explaining.

    /// The traits that a director's Personality panel shows.
    fn traits(&self, _cx: &Context<'_>) -> Vec<Trait> {
        Vec::new()
    }

    /// Adds what it holds to a portrait of the mind, with [`Portrait::add_section`].
    fn describe(&self, _cx: &Context<'_>, _portrait: &mut Portrait) {}

    /// What the character would say to the question of `troupe ask`. The first faculty that has an answer gives it.
    fn testify(&self, _cx: &Context<'_>, _outlook: &Outlook, _interview: &Interview) -> Option<Testimony> {
        None
    }

    /// The lines of its section in `why`. The portrait may come from another process, so they must be made from
    /// that alone.
    fn explain(&self, _portrait: &Portrait) -> Vec<String> {
        Vec::new()
    }

    /// The same for the lines that it adds under a candidate of the decision at `tick`.
    fn explain_candidate(&self, _portrait: &Portrait, _candidate: &Candidate, _tick: Tick) -> Vec<String> {
        Vec::new()
    }

    /// The path of keys under which the pack has the behaviour with this id, if that is one of its own.
    fn origin(&self, _cx: &Context<'_>, _id: &str) -> Option<String> {
        None
    }

    /// Why it proposes nothing for whatever of its own has this name.
    fn excuse(&self, _cx: &Context<'_>, _name: &Name) -> Vec<Verdict> {
        Vec::new()
    }

    /// The characters here who would give its answer to `stimulus`, this one included, if only one of them should.
    /// Each must work out the same order.
    fn colleagues(&self, _cx: &Context<'_>, _stimulus: &Stimulus) -> Option<Vec<Id>> {
        None
    }

    /// Why the behaviour with this id, which has just ended well, has not done what it is for. For a dry run.
    fn shortfall(&self, _cx: &Context<'_>, _id: &str) -> Option<String> {
        None
    }

    /// How near whatever of its own has this id is to happening, for a dry run. `world` is what is really true.
    fn headway(&self, _cx: &Context<'_>, _world: &Facts, _id: &str) -> Option<Headway> {
        None
    }

    /// The names that [`Self::excuse`] knows, to suggest in place of one that is misspelt.
    fn names<'a>(&self, _cx: &Context<'a>) -> Vec<&'a str> {
        Vec::new()
    }

    /// Why it left out a behaviour of its own that could start, as a clause. `proposed` is what the agenda had.
    fn passed_over(&self, _behaviour: &Behaviour, _proposed: &[&Candidate]) -> Option<String> {
        None
    }
}

/// A change that a faculty makes to what the whole mind shares. It is made once every faculty has been called.
#[derive(Debug)]
pub enum Upshot {
    /// A behaviour of its own is as good as done.
    Done(Name),
    /// A behaviour is as if it had never been done.
    Undone(Name),
    /// The behaviour with this id is given up, if it is under way.
    Stops(Name),
    /// The event is this faculty's business, and wants no other answer.
    Heeded,
    /// A fact to believe on somebody's word.
    Told(Fact),
    /// Something out of sight that is no longer to be believed.
    Denied(Fact),
    /// A change of mood that is already the character's own, and not a typical one's.
    Feels(Mood),
    /// A change in what the character thinks of somebody.
    Thinks(Opinion),
    /// The new state of the conversation on a topic.
    Converses(Name, Box<Conversation>),
    /// The new state of the character's talk with somebody.
    Exchanges(Id, Box<Exchange>),
    /// The new value of the state that [`Faculty::shared`] declares.
    Shares(Box<dyn Shared>),
    /// A question for the world. The answer comes to [`Faculty::hear_answer`].
    Asks(Question),
}

/// Gathers what each faculty makes of something.
pub(crate) fn upshots(
    faculties: &mut [Box<dyn Faculty>],
    mut consult: impl FnMut(&mut dyn Faculty) -> Vec<Upshot>,
) -> Vec<Upshot> {
    let mut upshots = Vec::new();
    for faculty in faculties {
        upshots.append(&mut consult(faculty.as_mut()));
    }
    upshots
}

/// Reads a checkpoint's section, which must have the `current` version.
pub(crate) fn read_section<T: DeserializeOwned>(
    current: u32,
    version: u32,
    state: Value,
) -> Result<T, String> {
    if version != current {
        return Err(format!("it has version {version}, which needs a newer Troupe"));
    }
    serde_json::from_value(state).map_err(|error| error.to_string())
}
