//! Takes back the world's record of a lesson that no longer holds, so that the duty can be taught afresh.

use troupe_language::{listed, spaced};
use troupe_logic::{Name, Term};
use troupe_model::Id;

use super::{FIT, line, voiced};
use crate::cycle::{Context, Proposal};
use crate::faculty::duty::{Duty, LearnedDuties};

/// A lesson of this character's for which `was_taught` still holds.
enum Lapse<'a> {
    /// It was the pupil. It has forgotten the duty, or has it and can no longer do it.
    Lost { concept: &'a Name, teacher: &'a Id, outdated: Option<&'a Duty> },
    /// It was the teacher, and the pack no longer gives it the duty.
    Withdrawn { concept: &'a Name, pupil: &'a Id },
}

fn lapses<'a>(cx: &Context<'a>) -> impl Iterator<Item = Lapse<'a>> {
    cx.facts().all("was_taught", 3).iter().filter_map(|record| {
        let [Term::Atom(pupil), Term::Atom(concept), Term::Atom(teacher)] = record.args() else {
            return None;
        };
        let learned = LearnedDuties::of(cx);
        let mut lessons = learned.lessons(cx.persona).filter(|duty| duty.concept == *concept);
        if pupil == cx.me {
            let kept = lessons.find(|duty| {
                duty.taught.as_ref().is_none_or(|taught| taught.by == *teacher) && !duty.is_outdated(cx)
            });
            let outdated =
                || learned.lessons(cx.persona).find(|duty| duty.concept == *concept && duty.is_outdated(cx));
            kept.is_none().then(|| Lapse::Lost { concept, teacher, outdated: outdated().map(AsRef::as_ref) })
        } else {
            (teacher == cx.me && lessons.next().is_none() && !learned.has_forgotten(concept))
                .then_some(Lapse::Withdrawn { concept, pupil })
        }
    })
}

/// Owning up to a lesson that it has lost, or telling a pupil to drop one.
pub(super) fn proposal(cx: &Context<'_>) -> Option<Proposal> {
    lapses(cx).filter(|_| !cx.believes("asleep", [cx.me])).find_map(|lapse| {
        let (choice, reason) = match lapse {
            Lapse::Lost { concept, teacher, outdated } => {
                let act = Term::new("unlearn", [concept.into(), teacher.into(), line()]);
                let called = outdated.map_or_else(|| spaced(concept), |duty| duty.called.clone());
                (
                    voiced(cx, "lesson_lost", act, (teacher, cx.me), &called),
                    format!("{} no longer knows how to do the duty \"{called}\".", cx.name()),
                )
            }
            Lapse::Withdrawn { concept, pupil } if cx.beliefs.in_view().contains(pupil) => {
                let act = Term::new("unteach", [pupil.into(), concept.into(), line()]);
                let choice = voiced(cx, "lesson_withdrawn", act, (pupil, cx.me), &spaced(concept));
                (choice, format!("{} no longer has the duty \"{}\".", cx.name(), spaced(concept)))
            }
            Lapse::Withdrawn { .. } => return None,
        };
        Some(Proposal { choice, answers: None, fit: FIT, mark: Term::TRUE, reason })
    })
}

/// What an edit to the pack has done to this character's lessons, for the author.
pub(super) fn warning(cx: &Context<'_>) -> Option<String> {
    let each = lapses(cx).filter_map(|lapse| match lapse {
        Lapse::Lost { concept, outdated, .. } => {
            let names = Vec::from_iter(outdated?.missing_names(cx).map(|name| format!("\"{name}\"")));
            Some(format!(
                "{} must be taught {concept} afresh, because it names {}",
                cx.me,
                listed(&names, "and")
            ))
        }
        Lapse::Withdrawn { concept, pupil } => {
            Some(format!("{} will tell {pupil} to drop the duty \"{concept}\"", cx.me))
        }
    });
    let each = Vec::from_iter(each);
    (!each.is_empty()).then(|| format!("the pack has lost what a lesson used, so {}", each.join("; ")))
}
