//! On generated theories, a learned rule covers its example and accepts nothing that the theory rejects.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use troupe_logic::{Bindings, Program, Query, Term, Unexplained};

const THINGS: &[&str] = &["a", "b", "c"];
const TERMS: &[&str] = &["X", "X", "X", "Y", "Y", "Y", "Z", "Z", "a", "b"];

/// Each `@` becomes a term, `#` a predicate of a lower level, `$` a number that keeps a variable
/// local, and `?` another goal.
const GOALS: &[&str] = &[
    "on(@, @)",
    "on(@, @)",
    "in(@, @)",
    "color(@, red)",
    "#(@, @)",
    "#(@, @)",
    "#(@, @)",
    "#(@, _)",
    "known(@, @)",
    "@ = @",
    "f(@, @) = f(@, @)",
    "@ \\= @",
    "@ == @",
    "@ \\== @",
    "nonvar(@)",
    "member(@, [a, @])",
    "size(@, N$), M$ is N$ * 2, M$ > 3",
    "count(#(@, _), N$), N$ < 2",
    "not #(@, @)",
    "not #(@, _)",
    "not (?, ?)",
    "not (on(@, L$), #(L$, @))",
    "(? ; ?)",
];

struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, from: &[&'static str]) -> &'static str {
        from[self.below(from.len())]
    }

    fn fill(&mut self, template: &str, level: usize) -> String {
        let local = self.below(1_000_000);
        let fill = |c| match c {
            '@' => self.pick(TERMS).into(),
            '#' if level == 0 => "known".into(),
            '#' => format!("p{}", self.below(level)),
            '$' => local.to_string(),
            '?' => {
                let goal = self.pick(GOALS);
                self.fill(goal, level)
            }
            _ => String::from(c),
        };
        template.chars().map(fill).collect()
    }

    fn theory(&mut self) -> String {
        let mut text = self.facts("known", THINGS);
        for level in [0, 0, 1, 1, 2, 2] {
            let head = self.pick(&["(X, Y)", "(X, Y)", "(X, Y)", "(@, @)"]);
            let body = self.pick(&["?", "?, ?", "on(X, Z), ?", "in(Y, Z), ?, ?", "#(X, Z), ?"]);
            text += &self.fill(&format!("p{level}{head} :- {body}.\n"), level);
        }
        text
    }

    fn world(&mut self) -> String {
        let tables = [("on", THINGS), ("in", THINGS), ("color", &["red"]), ("size", &["1", "2"])];
        tables.map(|(name, values)| self.facts(name, values)).concat() + ":- operational(size/2).\n"
    }

    fn facts(&mut self, name: &str, values: &[&str]) -> String {
        pairs(name, values).iter().filter(|_| self.below(2) == 0).map(|fact| format!("{fact}. ")).collect()
    }
}

fn pairs(name: &str, values: &[&str]) -> Vec<Term> {
    let row = |thing| values.iter().map(move |value| format!("{name}({thing}, {value})").parse().unwrap());
    THINGS.iter().flat_map(row).collect()
}

fn accepts(program: &Program, goal: &Term) -> bool {
    program.knowledge().holds(&Query::new(goal.clone()), &Bindings::default()).unwrap()
}

#[test]
fn a_learned_rule_covers_its_example_and_nothing_that_the_theory_rejects() {
    let goals = pairs("p2", THINGS);
    let (mut rules, mut negations, mut others) = (0, 0, 0);
    for seed in 0..600 {
        let mut dice = Dice::new(seed);
        let theory = dice.theory();
        let worlds = [(); 4].map(|()| dice.world());
        let taught = worlds.each_ref().map(|world| Program::read(&format!("{theory}{world}")).unwrap());
        for example in goals.iter().skip(dice.below(3)).step_by(3) {
            let story = format!("seed {seed}, {example}:\n{theory}{}", worlds[0]);
            let rule = match taught[0].explain(example).map_err(|setback| *setback.why) {
                Ok(learned) => learned.rule.to_term(),
                Err(Unexplained::Fails { .. }) => {
                    assert!(!accepts(&taught[0], example), "{story}");
                    continue;
                }
                Err(Unexplained::Flounders { .. } | Unexplained::Untimely { .. }) => continue,
                Err(other) => panic!("{other}; {story}"),
            };
            rules += 1;
            negations += usize::from(rule.to_string().contains("not ("));
            for (index, (world, taught)) in worlds.iter().zip(&taught).enumerate() {
                // The rule has to stand without the theory.
                let learner = Program::read(&format!("{rule}. {world}")).unwrap();
                assert!(index > 0 || accepts(&learner, example), "{rule} misses its example; {story}");
                for goal in goals.iter().filter(|goal| accepts(&learner, goal)) {
                    assert!(accepts(taught, goal), "{rule} accepts {goal} in {world}; {story}");
                    others += usize::from(goal != example);
                }
            }
        }
    }
    // A learner that refused everything, or only recited its example, would pass the checks above.
    assert!(rules > 400 && negations > 50 && others > 5 * rules, "{rules}, {negations}, {others}");
}
