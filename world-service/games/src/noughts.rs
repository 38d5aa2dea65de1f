//! Noughts and crosses. Crosses go first.

use troupe_language::Phrasebook;

use crate::rules::Rules;
use crate::{Ending, Illegal, Reason};

/// Words that may come with a square's name, and say nothing of which it is.
const FILLERS: [&str; 11] = ["the", "in", "at", "on", "to", "corner", "square", "x", "o", "cross", "nought"];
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

/// The square for words such as "top left", "left upper" or "centre". A row or a column that is left out is the middle.
fn square_described(words: &[&str]) -> Option<usize> {
    let (mut row, mut column) = (None, None);
    for word in words {
        let earlier = match *word {
            "top" | "upper" => row.replace(0),
            "bottom" | "lower" => row.replace(2),
            "left" => column.replace(0),
            "right" => column.replace(2),
            "middle" | "centre" | "center" => None,
            _ => return None,
        };
        if earlier.is_some() {
            return None;
        }
    }
    // "Right" alone is more often a remark.
    let is_whole = words.len() == 2 || (words.len() == 1 && row.or(column).is_none());
    is_whole.then(|| 3 * row.unwrap_or(1) + column.unwrap_or(1))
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

    fn every_name() -> Vec<String> {
        (0..9).map(|square| Self::default().name(square)).collect()
    }

    fn read(&self, typed: &str) -> Result<usize, Illegal> {
        let typed = troupe_language::plain_words(typed);
        let is_filler = |word: &&String| FILLERS.contains(&word.as_str());
        let words: Vec<&str> = typed.iter().filter(|word| !is_filler(word)).map(String::as_str).collect();
        let (forwards, backwards) = (words.concat(), words.concat().chars().rev().collect::<String>());
        let by_name = (0..9).find(|square| [&forwards, &backwards].contains(&&self.name(*square)));
        match by_name.or_else(|| square_described(&words)) {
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
