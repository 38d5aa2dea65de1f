//! Says in English why a condition holds or fails.

use troupe_language::{indefinite, listed, spaced};
use troupe_logic::{Bindings, Knowledge, Name, Query, Term};

/// The most grounds that one sentence gives.
const MAX_SAID: usize = 4;

/// A goal with no `,`, `;` or `not` in it, and whether it holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Ground {
    pub goal: Term,
    pub holds: bool,
}

/// The goals that decide `condition`: those of its first proof, or those at which each of its alternatives fails.
pub fn grounds(knowledge: Knowledge<'_>, condition: &Term, given: &Bindings) -> Vec<Ground> {
    let prove = |goal: &Term| knowledge.first(&Query::new(goal.clone()), given).ok().flatten();
    let each =
        |goals: &[Term], given| goals.iter().flat_map(|goal| grounds(knowledge, goal, given)).collect();
    let proof = prove(condition);
    match (condition.parts(), &proof) {
        (("not", denied @ [_]), _) => each(denied, given),
        ((",", goals), Some(found)) => each(goals, found),
        ((",", _), None) => (knowledge.unmet(&Query::new(condition.clone()), given).into_iter())
            .flat_map(|(_, goal)| grounds(knowledge, &goal, given))
            .collect(),
        ((";", branches), _) => match branches.iter().find(|branch| prove(branch).is_some()) {
            Some(branch) => grounds(knowledge, branch, given),
            None => each(branches, given),
        },
        _ => vec![Ground { goal: condition.bound(proof.as_ref().unwrap_or(given)), holds: proof.is_some() }],
    }
}

/// Why `condition` holds or fails, as a clause to follow "because".
pub fn because(knowledge: Knowledge<'_>, condition: &Term, given: &Bindings) -> String {
    all_of(grounds(knowledge, condition, given).iter().map(|ground| ground.in_words(knowledge)))
}

/// The first few different `clauses`, as one.
pub fn all_of(clauses: impl IntoIterator<Item = String>) -> String {
    let mut said = Vec::new();
    for clause in clauses {
        if said.len() < MAX_SAID && !said.contains(&clause) {
            said.push(clause);
        }
    }
    listed(&said, "and")
}

/// What to call a value.
pub fn named(knowledge: Knowledge<'_>, term: &Term) -> String {
    match term {
        Term::Atom(id) => called(knowledge, id).map_or_else(|| spaced(id), Name::to_string),
        _ => term.to_string(),
    }
}

fn called<'a>(knowledge: Knowledge<'a>, id: &Name) -> Option<&'a Name> {
    knowledge.facts.value("called", id)?.as_text()
}

impl Ground {
    /// A clause of English, made from the predicate's name.
    pub fn in_words(&self, knowledge: Knowledge<'_>) -> String {
        let is_value = |term: &Term| match term {
            Term::Atom(id) => called(knowledge, id).is_none(),
            _ => !matches!(term, Term::Var(_)),
        };
        let is_person = |term: &Term| term.as_atom().is_some_and(|id| knowledge.is_a(id, "person"));
        let (predicate, args) = self.goal.parts();
        let name = spaced(predicate);
        let (first, rest) = name.split_once(' ').unwrap_or((&name, ""));
        let comparison = match predicate {
            ">" => Some("over"),
            "<" => Some("under"),
            ">=" => Some("at least"),
            "=<" => Some("at most"),
            "=:=" => Some("equal to"),
            "=\\=" => Some("other than"),
            _ => None,
        };
        let template = match (predicate, args) {
            (_, [_, _]) if let Some(word) = comparison => {
                let number = |term: &Term| match term.as_atom().and_then(|name| knowledge.gauges.read(name)) {
                    Some(value) => format!("{} ({value})", named(knowledge, term)),
                    None => term.to_string(),
                };
                return self.filled(&format!("{{1}} [is|is not] {word} {{2}}"), number);
            }
            ("false", []) => return "it is switched off".into(),
            ("=" | "==", [_, _]) => "{1} [is|is not] {2}".into(),
            ("\\=" | "\\==", [_, _]) => "{1} [is not|is] {2}".into(),
            ("in", [_, holder]) if is_person(holder) => "{2} [has|does not have] {1}".into(),
            ("together", [_, _]) => "{1} [is|is not] with {2}".into(),
            ("due", [_, _]) => "{1} [is|is not] due at {2}".into(),
            ("errand", [_, _]) => "{1} [has|does not have] an errand at {2}".into(),
            ("bedtime", [_]) => "it [is|is not] bedtime for {1}".into(),
            ("may_talk", [_, _]) => "{1} [is|is not] free to talk with {2}".into(),
            ("holds", [_, _]) => "{1} [has|does not have] {2}".into(),
            ("type" | "kind" | "role", [_, Term::Atom(class)]) => {
                format!("{{1}} [is|is not] {}", indefinite(&spaced(class)))
            }
            ("member", [_, _]) => "{1} [is|is not] among those listed".into(),
            (_, []) => format!("\"{name}\" [holds|does not hold]"),
            (_, [_]) if first == "is" => format!("{{1}} [is|is not] {rest}"),
            (_, [_]) if first == "has" => format!("{{1}} [has|has not] {rest}"),
            (_, [_] | [_, _]) if first == "can" => format!("{{1}} [can|cannot] {rest} {{2}}"),
            (_, [_] | [_, _]) if first == "may" || first == "must" => {
                format!("{{1}} [{first}|{first} not] {rest} {{2}}")
            }
            // Only another fact can tell `weather(sun)` from `empty(cask)`, of a cask that has never been seen.
            (_, [value])
                if is_value(value)
                    && knowledge.facts.all(predicate, 1).iter().any(|fact| is_value(&fact.args()[0])) =>
            {
                format!("the {name} [is|is not] {{1}}")
            }
            (_, [_] | [_, _]) if first.ends_with('s') && !first.ends_with("ss") && !first.ends_with("us") => {
                format!("[|it is not so that ]{{1}} {name} {{2}}")
            }
            (_, [_]) => format!("{{1}} [is|is not] {name}"),
            (_, [_, value]) if is_value(value) && rest.is_empty() && name.len() > 2 => {
                format!("the {name} of {{1}} [is|is not] {{2}}")
            }
            (_, [_, _]) => format!("{{1}} [is|is not] {name} {{2}}"),
            _ => format!("\"{name}\" [holds|does not hold] of {{1}}"),
        };
        self.filled(&template, |term| named(knowledge, term))
    }

    /// `template`, with `{1}` for the goal's first argument and so on, and with the first part of its one `[a|b]` if the
    /// goal holds, or else the second. An argument that the goal lacks is left out.
    pub fn filled(&self, template: &str, name: impl Fn(&Term) -> String) -> String {
        let args = self.goal.args();
        let argument = |piece: &str| args.get(piece.get(..1)?.parse::<usize>().ok()?.checked_sub(1)?);
        // "Nothing is hot" is the denial of "something is hot".
        let subject = template.strip_prefix('{').and_then(argument);
        let is_of_nothing = !self.holds && matches!(subject, Some(Term::Var(_)));
        let chosen = template.split_once('[').and_then(|(before, rest)| {
            let (choices, after) = rest.split_once(']')?;
            let (holds, fails) = choices.split_once('|')?;
            Some([before, if self.holds || is_of_nothing { holds } else { fails }, after].concat())
        });
        let mut pieces = chosen.as_deref().unwrap_or(template).split('{');
        let mut text = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let value = match argument(piece) {
                Some(Term::Var(_)) if self.holds => "something".into(),
                Some(Term::Var(_)) if text.is_empty() => "nothing".into(),
                Some(Term::Var(_)) => "anything".into(),
                other => other.map(&name).unwrap_or_default(),
            };
            text = text + &value + piece.get(2..).unwrap_or_default();
        }
        text.trim_end().into()
    }
}

#[cfg(test)]
mod tests {
    use troupe_logic::{Fact, Facts, Theory};

    use super::*;

    #[test]
    fn a_condition_is_explained_by_the_goals_that_decide_it() {
        let term = |text: &str| text.parse::<Term>().unwrap();
        let (theory, mut facts) = (Theory::default(), Facts::default());
        let known = r#"called(nan, "Nan"), called(kettle, "the kettle"), called(cup, "the cup"), hot(cup),
            colour(cup, red), likes(nan, cup), weather(rain)"#;
        for fact in term(known).conjuncts() {
            facts.insert(Fact::new(fact.parts().0, fact.args().iter().cloned()));
        }
        for (condition, why) in [
            ("hot(cup), hot(kettle), likes(nan, kettle)", "the kettle is not hot"),
            ("hot(It), colour(It, blue)", "the colour of the cup is not blue"),
            ("cold(_) ; likes(nan, kettle)", "nothing is cold and it is not so that Nan likes the kettle"),
            ("cold(cup) ; likes(nan, _It)", "Nan likes the cup"),
            ("not (hot(It), likes(nan, It))", "the cup is hot and Nan likes the cup"),
            ("weather(sun)", "the weather is not sun"),
            ("empty(cask)", "cask is not empty"),
            ("next_to(cup, _)", "the cup is not next to anything"),
            ("can_pour(nan)", "Nan cannot pour"),
            ("dusk", "\"dusk\" does not hold"),
            ("N = 3, N > 5", "3 is not over 5"),
        ] {
            let knowledge = Knowledge::new(&theory, &facts);
            assert_eq!(because(knowledge, &term(condition), &Bindings::default()), why);
        }
    }
}
