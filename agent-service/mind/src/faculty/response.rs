//! Answers events, with the place's responses, the character's own, or what the world knows.

use troupe_logic::{Name, Term};

use super::Faculty;
use crate::character::Persona;
use crate::cycle::{Agenda, Context, Proposal};
use crate::memory::Stimulus;
use crate::memory::attention::{ANY_SPEECH, Aim};

/// How closely a fact from the world answers a question. A response written for that very thing
/// or those very words is closer, and one for questions at large is not.
const KNOWN: i32 = 65;

pub(super) struct Response;

/// The thing or the words that the character is being asked about, or that are said to it.
fn subject(stimulus: &Stimulus) -> Option<&Term> {
    let about = |arg: &&Term| **arg != Term::atom("nothing");
    let asked = stimulus.act.args().iter().skip(1).find(about).filter(|_| stimulus.is("question"));
    // The words of an order or an invitation are part of the act, and ask nothing.
    asked
        .or(stimulus.bindings.get("Words").filter(|_| !stimulus.is("voiced")))
        .filter(|_| stimulus.aim == Aim::Me)
}

impl Faculty for Response {
    fn name(&self) -> Name {
        Name::fixed("response")
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    /// One answer to each stimulus: the response that describes it most closely. Among equals the
    /// place's come first, then the character's own, then the stock's, each as written.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for stimulus in cx.stimuli {
            let lent = cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
            let keys = stimulus.keys();
            let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
            let fitting = lent.chain(cx.persona.repertoire.responses(&keys)).filter_map(|response| {
                let fits = response.on.iter().filter_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
                let (closeness, bindings) =
                    fits.max_by_key(|(closeness, _)| *closeness).filter(|_| cx.suits(response))?;
                Some((closeness, cx.ready(response, &bindings)?))
            });
            let best = match (fitting.min_by_key(|(closeness, _)| -closeness), subject(stimulus)) {
                (Some((closeness, choice)), _)
                    if closeness > if stimulus.is("question") { KNOWN } else { ANY_SPEECH } =>
                {
                    Some((closeness, choice))
                }
                (best, Some(subject)) => {
                    let Some(facts) = agenda.ask(cx, Term::new("about", [subject.clone()])) else { break };
                    let facts = facts
                        .iter()
                        .flat_map(|fact| &fact.behaviours)
                        .filter_map(|fact| cx.ready(fact, &stimulus.bindings));
                    facts.min_by_key(|fact| cx.last_did(&fact.behaviour)).map(|fact| (KNOWN, fact)).or(best)
                }
                (best, None) => best,
            };
            let Some((closeness, choice)) = best else { continue };
            let reason = format!("{} answers event {}", choice.behaviour.id, stimulus.seq);
            let fit = closeness + if stimulus.aim == Aim::Me { 100 } else { 0 };
            agenda.propose(Proposal { choice, answers: Some(stimulus.seq), fit, mark: Term::TRUE, reason });
            // The oldest is answered first, and the rest keep until it has been.
            if stimulus.aim == Aim::Me {
                break;
            }
        }
    }
}
