//! Alpha-beta search, deepened until its node budget runs out.

use troupe_model::Dice;

use crate::Ending;
use crate::rules::Rules;

pub const MAX_SKILL: u8 = 5;

/// For each skill from 1: how many moves it looks ahead, the nodes that it may visit, and how far
/// it may misjudge a move.
const SKILLS: [(u32, u32, usize); MAX_SKILL as usize] =
    [(1, 200, 600), (2, 1_000, 120), (2, 4_000, 40), (3, 15_000, 15), (9, 60_000, 6)];

const WIN: i32 = 100_000;

/// What a bold player adds to a move that starts a fight, and a cautious one takes from it.
const TASTE: i32 = 45;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    Bold,
    Cautious,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    /// The move's stored name.
    pub name: String,
    /// How the game stands for the one to move, from -100 to 100. 50 is about a rook up.
    pub evaluation: i32,
}

struct Search<'a> {
    nodes_left: u32,
    earlier: &'a [u64],
    /// Whether it sees a fight out. A beginner does not.
    careful: bool,
}

pub(crate) fn advise<R: Rules>(
    position: &R,
    earlier: &[u64],
    skill: u8,
    style: Style,
    dice: &mut Dice,
) -> Option<Advice> {
    let (depth, nodes, error) = SKILLS[usize::from(skill.clamp(1, MAX_SKILL)) - 1];
    let mut search = Search { nodes_left: nodes, earlier, careful: skill > 1 };
    let taste = if style == Style::Bold { TASTE } else { -TASTE };
    // Each move's leaning is drawn once, so that it is the same at every depth.
    let leanings = position
        .moves()
        .into_iter()
        .map(|choice| (choice, dice.below(error) as i32 + if position.is_sharp(choice) { taste } else { 0 }));
    let mut choices: Vec<(R::Move, i32)> = leanings.collect();
    let mut score = position.score();
    for depth in 0..depth {
        let Some((index, found)) = search.root(position, &choices, depth) else { break };
        choices[..=index].rotate_right(1);
        score = found;
        if score.abs() > WIN / 2 {
            break;
        }
    }
    Some(Advice { name: position.name(choices.first()?.0), evaluation: (score / 10).clamp(-100, 100) })
}

impl Search<'_> {
    /// The index of the favourite and its true score. `None` if the budget ran out first.
    fn root<R: Rules>(
        &mut self,
        position: &R,
        choices: &[(R::Move, i32)],
        depth: u32,
    ) -> Option<(usize, i32)> {
        let (mut best, mut liking) = (None, -2 * WIN);
        for (index, (choice, leaning)) in choices.iter().enumerate() {
            let score = -self.value(&position.after(*choice), depth, 1, -2 * WIN, leaning - liking)?;
            // Each shallower search found no win, so this is the quickest, and no taste outweighs it.
            if score > WIN / 2 {
                return Some((index, score));
            }
            if score + leaning > liking {
                (best, liking) = (Some((index, score)), score + leaning);
            }
        }
        best
    }

    fn value<R: Rules>(
        &mut self,
        position: &R,
        depth: u32,
        ply: i32,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        match position.ending() {
            Some(Ending::Lost(_)) => return Some(ply - WIN),
            Some(Ending::Drawn(_)) => return Some(0),
            // Going back to an earlier position gets nowhere, so one who is ahead avoids it.
            None if ply <= 2 && self.earlier.contains(&position.key()) => return Some(0),
            None => {}
        }
        if depth == 0 {
            alpha = alpha.max(position.score());
            if alpha >= beta || !self.careful {
                return Some(alpha);
            }
        }
        for choice in position.moves().into_iter().filter(|choice| depth > 0 || position.is_sharp(*choice)) {
            alpha = alpha.max(-self.value(
                &position.after(choice),
                depth.saturating_sub(1),
                ply + 1,
                -beta,
                -alpha,
            )?);
            if alpha >= beta {
                break;
            }
        }
        Some(alpha)
    }
}
