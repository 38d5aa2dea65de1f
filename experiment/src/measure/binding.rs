//! Works out which variables a condition gives a value, and which it needs and lacks.

use troupe_logic::{Name, Term};

#[derive(Default)]
pub(super) struct Binding {
    /// Those that have a value whichever way the condition is proved.
    pub bound: Vec<Name>,
    /// Those that a sum reads before they have one.
    pub lacking: Vec<Name>,
}

impl Binding {
    pub fn of(condition: &Term, given: Vec<Name>) -> Self {
        let mut binding = Self { bound: given, lacking: Vec::new() };
        binding.prove(condition);
        binding
    }

    fn prove(&mut self, goal: &Term) {
        match goal.parts() {
            (",", goals) => goals.iter().for_each(|goal| self.prove(goal)),
            (";", branches) => {
                let each: Vec<Vec<Name>> = branches.iter().map(|branch| self.aside(branch)).collect();
                let in_all = |name: &&Name| each.iter().all(|bound| bound.contains(name));
                self.bound = each.iter().take(1).flatten().filter(in_all).cloned().collect();
            }
            ("not", [goal]) => drop(self.aside(goal)),
            ("count", [goal, number]) => {
                self.aside(goal);
                self.bind(number);
            }
            ("is", [result, sum]) => {
                self.read(sum);
                self.bind(result);
            }
            ("<" | ">" | "=<" | ">=" | "=:=" | "=\\=", [_, _]) => self.read(goal),
            ("=", sides @ [_, _]) if !sides.iter().any(|side| self.has(side)) => {}
            ("\\=" | "==" | "\\==", [_, _]) | ("var" | "nonvar", [_]) => {}
            _ => self.bind(goal),
        }
    }

    /// What would have a value after `goal`, whose bindings are not kept.
    fn aside(&mut self, goal: &Term) -> Vec<Name> {
        let inner = Self::of(goal, self.bound.clone());
        self.lacking.extend(inner.lacking);
        inner.bound
    }

    fn has(&self, term: &Term) -> bool {
        term.variables().iter().all(|name| self.bound.contains(name))
    }

    fn bind(&mut self, term: &Term) {
        let new: Vec<Name> = term.variables().into_iter().filter(|name| !self.bound.contains(name)).collect();
        self.bound.extend(new);
    }

    fn read(&mut self, sum: &Term) {
        sum.walk(&mut |part| match part {
            Term::Var(name) if !self.bound.contains(name) => self.lacking.push(name.clone()),
            _ => {}
        });
    }
}
