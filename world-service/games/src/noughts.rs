//! Noughts and crosses. Crosses go first.

use troupe_language::Phrasebook;

use crate::rules::Rules;
use crate::{Ending, Illegal, Reason};

/// What a player may type for each square, besides its coordinates.
const SQUARES: [&str; 9] = [
    "top left",
    "top middle",
    "top right",
    "middle left",
    "centre",
    "middle right",
    "bottom left",
    "bottom middle",
    "bottom right",
];
const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

/// One bit for each square, from the top left.
#[derive(Clone, Default)]
pub(crate) struct Noughts {
    /// The marks of the one to move, and of the other.
    mine: u16,
    theirs: u16,
}

impl Noughts {
    fn crosses_to_move(&self) -> bool {
        self.mine.count_ones() == self.theirs.count_ones()
    }
}

impl Rules for Noughts {
    type Move = usize;

    fn moves(&self) -> Vec<usize> {
        [4, 0, 2, 6, 8, 1, 3, 5, 7]
            .into_iter()
            .filter(|square| (self.mine | self.theirs) & 1 << square == 0)
            .collect()
    }

    fn after(&self, square: usize) -> Self {
        Self { mine: self.theirs, theirs: self.mine | 1 << square }
    }

    fn ending(&self) -> Option<Ending> {
        let lost =
            LINES.iter().any(|line| self.theirs & line == *line).then_some(Ending::Lost(Reason::ThreeInARow));
        lost.or((self.mine | self.theirs == 0o777).then_some(Ending::Drawn(Reason::FullBoard)))
    }

    fn key(&self) -> u64 {
        u64::from(self.mine) << 16 | u64::from(self.theirs)
    }

    /// The marks on lines that are still open.
    fn score(&self) -> i32 {
        let hopes = |own: u16, other: u16| {
            LINES.iter().filter(|line| other & **line == 0).map(|line| (own & line).count_ones()).sum::<u32>()
        };
        30 * (hopes(self.mine, self.theirs) as i32 - hopes(self.theirs, self.mine) as i32)
    }

    fn name(&self, square: usize) -> String {
        format!("{}{}", ["a", "b", "c"][square % 3], 3 - square / 3)
    }

    fn read(&self, typed: &str) -> Result<usize, Illegal> {
        let typed = typed.to_lowercase().replace("center", "centre").replace('-', " ");
        let typed = typed.trim_start_matches("the ").trim_end_matches(['.', '!']);
        match (0..9).find(|square| {
            [SQUARES[*square], &self.name(*square)].contains(&typed) || (*square == 4 && typed == "middle")
        }) {
            Some(square) if self.moves().contains(&square) => Ok(square),
            Some(_) => Err(Illegal::SquareTaken),
            None => Err(Illegal::NoSuchSquare),
        }
    }

    fn tell(&self, square: usize, book: &Phrasebook) -> String {
        let names = [
            Phrasebook::noughts_top_left,
            Phrasebook::noughts_top_middle,
            Phrasebook::noughts_top_right,
            Phrasebook::noughts_middle_left,
            Phrasebook::noughts_centre,
            Phrasebook::noughts_middle_right,
            Phrasebook::noughts_bottom_left,
            Phrasebook::noughts_bottom_middle,
            Phrasebook::noughts_bottom_right,
        ];
        let name = names[square](book);
        if self.crosses_to_move() { book.noughts_cross(&name) } else { book.noughts_nought(&name) }
    }

    fn diagram(&self, _: &Phrasebook) -> String {
        let (crosses, noughts) =
            if self.crosses_to_move() { (self.mine, self.theirs) } else { (self.theirs, self.mine) };
        let mark = |square: usize| {
            if crosses & 1 << square != 0 {
                "X"
            } else if noughts & 1 << square != 0 {
                "O"
            } else {
                "."
            }
        };
        let rows = (0..3).map(|row| {
            format!("{} | {}\n", 3 - row, [0, 1, 2].map(|column| mark(3 * row + column)).join(" "))
        });
        rows.chain(["  + a b c".into()]).collect()
    }
}
