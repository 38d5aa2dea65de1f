//! Writes each committed event into the mind's episodes and relationships.

use troupe_language::Meaning;
use troupe_logic::{Fact, Term};
use troupe_model::{Event, Id, Tick};

use super::{Mind, Note};
use crate::cycle::{Context, appraisal};
use crate::faculty::motive_of;
use crate::memory::Memory;
use crate::memory::episodes::{BELIEVED, CERTAIN, Episode, Novelty, Source};
use crate::memory::occasions::COMING;

/// What it costs in trust to be caught in a lie, and to be found wrong.
const FOR_LYING: i32 = -60;
const FOR_ERRING: i32 = -15;
/// How much a lie matters to whoever has caught it, and how wrong it is.
const LIE_IMPORTANCE: u8 = 55;
const LIE_MERIT: i8 = -40;

/// From this credence, another's word is enough to convict somebody of lying.
const PROOF: u8 = 65;

/// For this long after it is told where a thing is, the teller is to blame if it is not there.
const TIP_TICKS: u64 = 300;

impl Mind {
    /// Takes in another's act, or something that has happened by itself.
    pub(super) fn remember(&mut self, event: &Event, thwarted: bool) {
        let cx = self.identity.context(&self.memory, event.tick);
        if !thwarted && !appraisal::is_noticed(&cx, event) {
            return;
        }
        let mut episodes = Vec::from_iter(appraisal::of_act(&cx, event, thwarted));
        episodes.extend(self.discovered(event));
        let mut names = Vec::new();
        if let (Some(speaker), Some(meaning)) = (&event.actor, &event.meaning)
            && event.words().is_some()
            && (meaning.report.is_some() || event.line.is_empty())
            && appraisal::is_in_earshot(&cx, event, speaker)
        {
            // Its talk with the speaker has the line with its pronouns resolved.
            let mut lines = cx.exchanges.with(speaker).into_iter().flat_map(|exchange| &exchange.lines);
            let sentences: Vec<&Meaning> = match lines.find(|line| line.seq == event.seq) {
                Some(line) => line.sentences.iter().collect(),
                None => meaning.sentences().collect(),
            };
            let stated =
                sentences.into_iter().filter_map(|one| appraisal::of_statement(&cx, event, speaker, one));
            episodes.extend(stated);
            if !episodes.is_empty() {
                names = appraisal::names(event, meaning);
            }
        }
        for (id, name) in names {
            if self.memory.beliefs.facts().value("called", &id).is_none() {
                self.memory.beliefs.hear(Fact::new("called", [(&id).into(), Term::text(name)]));
            }
        }
        if let Some(actor) = &event.actor
            && (event.addressee() == Some(&self.identity.id) || event.source == Event::PLAYER)
        {
            self.memory.bonds.meet(actor, &event.place, event.tick);
        }
        for episode in episodes {
            self.learn(episode, event.tick);
        }
    }

    /// Takes in the character's own act. If that tells news, whoever was told is now known to know it.
    pub(super) fn remember_own(&mut self, event: &Event, note: Option<&Note>) {
        let (cx, now) = (self.identity.context(&self.memory, event.tick), event.tick);
        let motive = motive_of(&event.source);
        let deed = appraisal::of_act(&cx, event, false).filter(|_| event.is_story());
        let mut episodes = Vec::from_iter(deed.map(|deed| Episode { motive, ..deed }));
        let answered = note.and_then(|note| {
            let words = cx.stimuli.iter().find(|open| Some(open.seq) == note.answers && open.is("speech"))?;
            let (speaker, feels) = (words.bindings.get("Who")?.as_atom()?, &note.effects.feels);
            (!feels.is_empty()).then(|| appraisal::of_words(&cx, event, speaker, words.is("apology"), feels))
        });
        episodes.extend(answered);
        let told =
            Vec::from_iter(event.meaning.iter().filter(|meaning| meaning.is_given).flat_map(|meaning| {
                meaning
                    .sentences()
                    .filter_map(|one| Some((one.content.as_ref()?, one.is_denied, one.report.as_ref()?)))
            }));
        if let (Some(why), Some((claim, is_denied, report))) =
            (note.and_then(|note| note.effects.lie.clone()), told.first())
        {
            let lie = Episode::reported((*claim).clone(), Source::Lie(why), now, report);
            episodes.push(Episode { is_denied: *is_denied, credence: 0, ..lie });
        }
        for (claim, is_denied, report) in &told {
            if matches!(claim.parts(), (COMING, [Term::Atom(who), ..]) if who == cx.me) {
                let promise = Episode::reported((*claim).clone(), Source::Seen(event.seq), now, report);
                episodes.push(Episode { is_denied: *is_denied, ..promise });
            }
        }
        for episode in episodes {
            self.learn(episode, now);
        }
        let Some(listener) = event.addressee() else { return };
        for episode in self.memory.episodes.iter_mut() {
            if told
                .iter()
                .any(|(claim, is_denied, _)| **claim == episode.claim && *is_denied == episode.is_denied)
            {
                episode.share_with(listener);
            }
        }
    }

    /// Adds an episode, settles what it contradicts, and lets it move the relationship with its actor.
    pub(crate) fn learn(&mut self, mut episode: Episode, now: Tick) {
        let lies = if episode.is_lie() { Vec::new() } else { self.settle(&mut episode, now) };
        if let Novelty::Believed(repeats) = self.memory.episodes.add(episode.clone(), now) {
            if episode.merit != 0 {
                let by = appraisal::liking(&self.identity.context(&self.memory, now), &episode, repeats);
                // A courtesy counts, but is no reason to give for a friendship.
                if by != 0 && i32::from(episode.importance) < appraisal::DEED {
                    self.memory.bonds.of(episode.actor(), now).shift(by, 0, now);
                } else if by != 0 {
                    self.memory.bonds.of(episode.actor(), now).credit(&episode, by, now);
                }
            }
            if episode.claim.parts().0 == "lied" {
                let cost = FOR_LYING * i32::from(episode.credence) / i32::from(CERTAIN);
                let cost = if episode.teller().is_some() { cost / 2 } else { cost };
                self.memory.bonds.of(episode.actor(), now).shift(0, cost, now);
            } else if episode.claim.parts().0 == "in"
                && let Some(fact) = whereabouts(&self.identity.context(&self.memory, now), &episode)
            {
                self.memory.beliefs.hear(fact);
            }
        }
        for claim in lies {
            let caught = Episode {
                place: self.memory.beliefs.whereabouts(&self.identity.id).cloned(),
                merit: LIE_MERIT,
                ..Episode::new(claim, Source::WorkedOut, now, LIE_IMPORTANCE)
            };
            self.learn(caught, now);
        }
    }

    /// Of two claims that cannot both be true, the surer is believed, and on a tie the older. A belief therefore
    /// changes only for a better one, and contradictory rumours settle. Returns the lies that this shows up.
    fn settle(&mut self, new: &mut Episode, now: Tick) -> Vec<Term> {
        let Memory { episodes, bonds, .. } = &mut self.memory;
        let mut lies = Vec::new();
        for old in episodes.iter_mut() {
            if !old.is_believed()
                || !old.contradicts(new)
                || old.strength(now) == 0
                || (old.is_seen() && new.is_seen())
            {
                continue;
            }
            // Things move, so a later word of where one is takes the place of an earlier.
            let has_moved = new.claim.parts().0 == "in" && new.claim != old.claim;
            if new.credence > old.credence || (has_moved && new.is_believed()) {
                old.credence = BELIEVED - 1;
                if old.merit != 0 {
                    bonds.of(old.actor(), now).retract(old, now);
                }
                lies.extend(lie(old, new));
            } else if !has_moved {
                new.credence = new.credence.min(BELIEVED - 1);
                lies.extend(lie(new, old));
            }
        }
        lies
    }

    /// Holds what it was told of where things are against what it now sees, and notes the time of day.
    pub(super) fn look_about(&mut self, now: Tick) {
        let Memory { beliefs, calendar, episodes, bonds, .. } = &mut self.memory;
        if let Some(part) = beliefs.facts().all("time", 1).first().and_then(|time| time.args()[0].as_atom()) {
            calendar.see(part, now);
        }
        for tip in episodes.iter_mut().filter(|tip| tip.claim.parts().0 == "in" && tip.is_believed()) {
            let (thing, holder) = (tip.actor(), tip.claim.args().get(1).and_then(Term::as_atom));
            let is_shown = |id: &Id| beliefs.in_view().contains(id);
            let is_there = beliefs.holders(thing).any(|outer| Some(outer) == holder);
            if tip.is_denied || is_there || !(is_shown(thing) || holder.is_some_and(is_shown)) {
                continue;
            }
            let is_person = beliefs.facts().value("pronoun", thing).is_some();
            if let Some(teller) = tip.teller().filter(|_| !is_person && now.since(tip.learned) < TIP_TICKS) {
                bonds.of(teller, now).shift(0, FOR_ERRING, now);
            }
            tip.credence = 0;
        }
    }
}

/// `lied(Teller, Act)`, if the teller of `false_one` must have known better: the character saw them do the act, or has
/// that from somebody whom it trusts well.
fn lie(false_one: &Episode, truth: &Episode) -> Option<Term> {
    let teller = false_one.teller().filter(|teller| truth.is_deed() && *teller == truth.actor())?;
    (truth.credence >= PROOF).then(|| Term::new("lied", [teller.into(), truth.act().clone()]))
}

/// The fact `in(Thing, Holder)`, if the mind knows of both, and cannot see for itself.
fn whereabouts(cx: &Context<'_>, tip: &Episode) -> Option<Fact> {
    let ("in", [Term::Atom(thing), Term::Atom(holder)]) = tip.claim.parts() else { return None };
    let can_move = cx.is_a(thing, "thing") || cx.is_a(thing, "person");
    let is_unseen = cx.is_a(holder, "entity") && !cx.beliefs.in_view().contains(holder);
    (can_move && is_unseen && thing != holder && !tip.is_denied).then(|| tip.claim.clone().try_into().ok())?
}
