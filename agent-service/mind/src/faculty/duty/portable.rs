//! Restates a duty so that it rests on nothing that only its teacher has.

use troupe_language::spaced;
use troupe_logic::{Name, Term};
use troupe_model::{Step, payload};

use super::theory::{ROOTS, of_class};
use super::{Duty, Part};
use crate::character::Repertoire;
use crate::character::lines::written_lines;

/// How many lines or behaviours of one class a pupil is given.
const MAX_ALTERNATIVES: usize = 4;

/// How deeply the teacher's own behaviours may call one another, and still be passed on.
const MAX_CALLS: usize = 3;

impl Duty {
    /// The duty with its ranges written into its rules, and its teacher's own behaviours and lines into its steps.
    pub(crate) fn portable(&self, teacher: &Repertoire) -> Duty {
        let theory = self.clauses().map(|clause| {
            let (variables, goals) = (clause.to_term().variables(), clause.body().conjuncts());
            // A pupil finds a root class for itself.
            let ranges = self.ranges.iter().filter(|(variable, class)| {
                self.defines(&clause) && variables.contains(variable) && !ROOTS.contains(class)
            });
            let guards = ranges.map(|(variable, class)| of_class(variable, class));
            match Term::all(goals.iter().cloned().chain(guards.filter(|guard| !goals.contains(guard)))) {
                body if body == Term::TRUE => clause.head().clone(),
                body => Term::new(":-", [clause.head().clone(), body]),
            }
        });
        let steps = self.steps.iter().flat_map(|step| {
            let whole = inlined(teacher, std::slice::from_ref(step), 0);
            // A branch takes two levels of a term.
            let is_shallow = whole.iter().all(|step| step.to_term().depth() <= 2 * Step::MAX_NESTING);
            if is_shallow { whole } else { vec![step.clone()] }
        });
        let duty = Duty { theory: theory.collect(), steps: steps.collect(), ..self.uncached() };
        let bytes = payload::pack(duty.parts().iter().map(Part::to_term)).to_string().len();
        if bytes <= payload::MAX_BYTES { duty } else { self.clone() }
    }
}

fn inlined(teacher: &Repertoire, steps: &[Step], depth: usize) -> Vec<Step> {
    let own = |name: &Name| {
        let is_stock = teacher.stock().is_some_and(|stock| stock.repertoire.all(name).next().is_some());
        let all = Vec::from_iter(teacher.all(name).take(MAX_ALTERNATIVES).cloned());
        // An interaction cannot be told as a list of steps.
        let is_plain =
            all.iter().flat_map(|one| one.all_steps()).all(|step| !matches!(step, Step::Become(_)));
        (!is_stock && is_plain && !all.is_empty() && depth < MAX_CALLS).then_some(all)
    };
    let restate = |step: &Step| match step.clone() {
        Step::If { when, then, otherwise } => {
            vec![Step::If {
                when,
                then: inlined(teacher, &then, depth),
                otherwise: inlined(teacher, &otherwise, depth),
            }]
        }
        Step::Await { on, ticks, then, otherwise } => {
            let (then, otherwise) = (inlined(teacher, &then, depth), inlined(teacher, &otherwise, depth));
            vec![Step::Await { on, ticks, then, otherwise }]
        }
        Step::Voiced { class, acts } if let Some(lines) = own(&class) => {
            let said =
                lines.iter().flat_map(|line| written_lines(line)).filter(|line| line.parts().0 == "say");
            let worded = said.flat_map(|line| {
                acts.iter().map(|act| given(act, &[("Line".into(), line.args()[0].clone())]))
            });
            let worded = Vec::from_iter(worded);
            vec![if worded.is_empty() { step.clone() } else { Step::Act(worded) }]
        }
        Step::Call { name, with } if let Some(called) = own(&name) => {
            let steps = if called.iter().all(|one| one.id.starts_with("voice.")) {
                vec![Step::Act(called.iter().flat_map(|line| written_lines(line)).cloned().collect())]
            } else {
                called.iter().rev().fold(Vec::new(), |otherwise, one| {
                    let then = inlined(teacher, &one.steps, depth + 1);
                    if one.when.is_empty() {
                        then
                    } else {
                        vec![Step::If { when: one.when.clone(), then, otherwise }]
                    }
                })
            };
            let filled = steps.iter().map(|step| Step::from_term(&given(&step.to_term(), &with)));
            filled.collect::<Option<_>>().unwrap_or_else(|| vec![step.clone()])
        }
        other => vec![other],
    };
    steps.iter().flat_map(restate).collect()
}

/// `term` with these values for its variables, also where its texts have them in braces.
fn given(term: &Term, values: &[(Name, Term)]) -> Term {
    let fill = |text: String, (name, value): &(Name, Term)| {
        let words = match value {
            Term::Var(other) => format!("{{{other}}}"),
            Term::Text(words) => words.to_string(),
            _ => spaced(&value.to_string()),
        };
        text.replace(&format!("{{{name}}}"), &words)
    };
    term.replaced(&|part| match part {
        Term::Var(variable) => {
            values.iter().find(|(name, _)| name == variable).map(|(_, value)| value.clone())
        }
        Term::Text(text) => Some(Term::text(values.iter().fold(text.to_string(), fill))),
        _ => None,
    })
}
