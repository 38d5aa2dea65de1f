//! Trains of thought: a character's own, and those that a place suggests.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_language::spaced;
use troupe_logic::{Name, Term};
use troupe_model::portrait::Candidate;
use troupe_model::reason::with_logic;
use troupe_model::{Behaviour, Tick};
use troupe_vocabulary::BehaviourSpec;
use troupe_vocabulary::grounds::all_of;

use super::{Faculty, described, is_thread};
use crate::character::persona::own_table;
use crate::character::{KeySet, Keys, Persona, Table};
use crate::cycle::agenda::PREFERRED;
use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::reasons::causes;
use crate::cycle::{Agenda, Choice, Context, Proposal, Rank};

/// The most energy that waiting can give a thread: enough to get a turn among ordinary ones, and
/// not enough to come before an urgent one.
const MOST_IMPATIENT: i32 = 80;

/// The least binding of a thread that is worth getting up for.
const URGENT: i32 = 85;

/// How many of a character's own threads are proposed at once, so that having many does not slow it.
const SHORTLIST: usize = 5;

/// The keys of the thread faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct ThreadsSpec {
    /// Things that it gets on with by itself, wherever it is.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub thread: IndexMap<Name, BehaviourSpec>,
}

/// A character's own threads, and then the stock's.
#[derive(Debug)]
struct Threads(Vec<Arc<ByClasses>>);

/// Threads that are in the same classes are relevant or irrelevant together.
type ByClasses = BTreeMap<Vec<Name>, Vec<Arc<Behaviour>>>;

impl Keys for Threads {
    type Spec = ThreadsSpec;

    fn compile(spec: ThreadsSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let mut own = ByClasses::new();
        for (name, spec) in &spec.thread {
            let path = own_table(table.compiler, table.path, "thread", name, spec);
            let thread = table.repertoire.keep(table.compiler.thread(
                &path,
                format!("own.thread.{name}").into(),
                spec,
            ));
            table.repertoire.add_alias(name, &thread);
            own.entry(thread.classes.clone()).or_default().push(thread);
        }
        Self([Arc::new(own)].into_iter().chain(stock.into_iter().flat_map(|stock| stock.0.clone())).collect())
    }
}

pub(super) struct Thread;

impl Faculty for Thread {
    fn name(&self) -> Name {
        Name::fixed("thread")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn persists(&self, _: &Term) -> bool {
        true
    }

    fn is_local(&self, mark: &Term) -> bool {
        is_local(mark)
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<Threads>())
    }

    fn origin(&self, _: &Context<'_>, id: &str) -> Option<String> {
        id.starts_with("thread.").then(|| id.into())
    }

    fn passed_over(&self, behaviour: &Behaviour, proposed: &[&Candidate]) -> Option<String> {
        (is_thread(&behaviour.id) && proposed.iter().any(|other| other.faculty == self.name()))
            .then(|| "only the most pressing threads are proposed, and it is not yet among them".into())
    }

    fn full_reason(&self, cx: &Context<'_>, proposal: &Proposal) -> Option<String> {
        Some(reason(cx, &proposal.choice, &proposal.mark))
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for annotation in cx.annotated("thread") {
            annotation.behaviours.iter().for_each(|thread| offer(cx, agenda, thread, &annotation.what));
        }
        let groups = cx.persona.keys::<Threads>().0.iter().flat_map(|layer| layer.iter());
        let own = groups
            .filter(|(classes, _)| choice::irrelevant(cx, classes).is_none())
            .flat_map(|(_, threads)| threads);
        let own = own.filter(|thread| !cx.persona.repertoire.hides(thread));
        let mut own: Vec<_> = own.filter_map(|thread| Waiting::of(cx, agenda, thread)).collect();
        if own.len() > SHORTLIST {
            own.sort_by_cached_key(|waiting| waiting.standing(cx));
        }
        let possible = own.iter().filter_map(|waiting| waiting.proposal(cx, &Term::TRUE));
        let possible = possible.filter(|proposal| !waits_for_morning(cx, &proposal.choice.behaviour));
        possible.take(SHORTLIST).for_each(|proposal| agenda.propose(proposal));
    }
}

/// Whether a thread of the character's own is no reason to wake up. One that is urgent is, and so is one that asks
/// about sleep or the time of day.
fn waits_for_morning(cx: &Context<'_>, thread: &Behaviour) -> bool {
    let is_nocturnal = || {
        let read = cx.definitions.theory.depends_on(thread.when.term());
        read.iter().any(|predicate| matches!(predicate.name.as_str(), "asleep" | "time"))
    };
    cx.believes("asleep", [cx.me])
        && thread.binding < URGENT
        && cx.holds("bedtime", [cx.me])
        && !is_nocturnal()
}

/// Whether the annotation that says `what` is for one place only.
pub(super) fn is_local(what: &Term) -> bool {
    what.args().last() == Some(&Term::atom("here"))
}

pub(super) fn offer(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &Arc<Behaviour>, mark: &Term) {
    let waiting =
        Waiting::of(cx, agenda, thread).filter(|_| choice::irrelevant(cx, &thread.classes).is_none());
    if let Some(proposal) = waiting.and_then(|waiting| waiting.proposal(cx, mark)) {
        agenda.propose(proposal);
    }
}

/// A thread that has rested and suits the mood. Its condition has yet to be proved.
struct Waiting<'a> {
    thread: &'a Arc<Behaviour>,
    rested: Tick,
    fit: i32,
}

impl<'a> Waiting<'a> {
    /// A thread that has not begun gains energy as it waits, or one under way would always beat it.
    fn of(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &'a Arc<Behaviour>) -> Option<Self> {
        if agenda.is_running(&thread.id) || !cx.suits(thread) {
            return None;
        }
        let rested = cx.last_did(thread).map(|last| last + thread.rest.into()).unwrap_or_default();
        if rested > cx.now {
            agenda.wake_by(rested);
            return None;
        }
        let (waited, urge) = (cx.now.since(rested), 2 * thread.binding - 70);
        let fit = urge.max((urge + (waited / 3).min(1000) as i32).min(MOST_IMPATIENT));
        Some(Self { thread, rested, fit })
    }

    /// The least is the likeliest to win. A manner may rule out all that it does not prefer: when it is
    /// new, or when the character has no autonomy for anything else.
    fn standing(&self, cx: &Context<'_>) -> (bool, bool, i32, Tick) {
        let manner = cx.constraints.preferring(cx.persona, self.thread);
        let is_bound = Rank::lowest_for(cx.constraints.autonomy(cx.persona)) > Rank::Free;
        let comes_first = manner.is_some_and(|held| is_bound || !held.begun);
        let fit = self.fit + manner.map_or(0, |_| PREFERRED);
        (cx.constraints.avoids(cx.persona, self.thread), !comes_first, -fit, self.rested)
    }

    fn proposal(&self, cx: &Context<'_>, mark: &Term) -> Option<Proposal> {
        let bindings = cached::prove_of_me(cx, &self.thread.when)?;
        let choice = Choice { behaviour: self.thread.clone(), bindings };
        let sentence = ["The thread \"", &spaced(self.thread.name()), "\" is ready to start"].concat();
        let reason = with_logic(&sentence, &self.thread.id);
        Some(Proposal { choice, answers: None, fit: self.fit, mark: mark.clone(), reason })
    }
}

/// Names the condition, the mood and the place that have set the thread off.
fn reason(cx: &Context<'_>, choice: &Choice, mark: &Term) -> String {
    let (id, mut causes) = (&choice.behaviour.id, causes(cx, choice));
    if let Some(here) = cx.beliefs.whereabouts(cx.me).filter(|_| is_local(mark)) {
        causes.push(format!("this is {}", cx.beliefs.called(here)));
    }
    let because = match causes.is_empty() {
        true if *mark == Term::TRUE => "nothing more pressing is in hand".into(),
        // The world proves its own part of the condition, and sends only the verdict.
        true => "the state of the world calls for it".into(),
        false => all_of(causes),
    };
    with_logic(&format!("{} turns to {}, because {because}", cx.name(), described(cx, id)), id)
}
