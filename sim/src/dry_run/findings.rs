//! Puts what a dry run found into an author's words.

use serde::Serialize;
use troupe_authoring::LoadedPack;
use troupe_diagnostics::{Code, KeyPath, Mistake};
use troupe_language::{counted, spaced};
use troupe_model::headway::Stage;
use troupe_model::reason;

use super::coverage::{Count, Coverage, Miss, Record};
use super::outside::Outside;
use super::pieces::{Kind, key_path, own_line};
use super::unused_actions::unused_actions;

/// The most characters who are named for only fidgeting. The last of them stands for the rest.
const MAX_FIDGETERS: usize = 10;

/// The width to which an explanation is wrapped under its line.
const WIDTH: usize = 84;

/// All that a dry run found.
#[derive(Debug, PartialEq)]
pub struct Findings {
    pub warnings: Vec<Finding>,
    /// What did not happen for want of something that a dry run cannot supply.
    pub untried: Vec<Finding>,
    pub counts: Vec<Count>,
    pub runs: usize,
    /// Of all the runs together.
    pub ticks: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    #[serde(skip)]
    pub code: Code,
    #[serde(skip)]
    pub path: KeyPath,
    /// As `FILE:LINE`, for a piece.
    pub written: String,
    pub message: String,
    pub why: String,
}

impl Finding {
    /// For the pack's reader to find the line of.
    pub fn mistake(&self) -> Mistake {
        let mut lines: Vec<String> = Vec::new();
        for word in self.why.split_whitespace() {
            match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.into()),
            }
        }
        Mistake {
            in_key: true,
            help: Some(lines.join("\n")),
            ..Mistake::new(self.code, &self.path, &self.message)
        }
    }
}

impl Coverage {
    /// Each piece that has not happened, with its nearest miss.
    pub fn missed(&self) -> Vec<Finding> {
        self.misses().into_iter().map(|(_, finding)| finding).collect()
    }

    /// Pieces that fail for one cause are one finding.
    fn misses(&self) -> Vec<(&Record, Finding)> {
        let missed = self.records.iter().filter(|record| record.is_expected() && !record.has_happened());
        let mut missed = Vec::from_iter(missed);
        missed.sort_by_key(|record| {
            let (file, line) = record.piece.written.rsplit_once(':').unwrap_or_default();
            (file, line.parse::<usize>().ok())
        });
        let mut found: Vec<(&Record, usize)> = Vec::new();
        for record in &missed {
            match found.iter_mut().find(|(first, _)| follows_from(record, first)) {
                Some((_, more)) => *more += usize::from(record.piece.kind != Kind::Lesson),
                None => found.push((record, 0)),
            }
        }
        found.into_iter().map(|(record, more)| (record, finding(record, more))).collect()
    }

    pub(super) fn into_findings(self, loaded: &LoadedPack) -> Findings {
        let (outside, mut warnings, mut untried) = (Outside::of(loaded), Vec::new(), Vec::new());
        for (record, finding) in self.misses() {
            match outside.awaited(&self, record) {
                Some(awaited) => untried
                    .push(Finding { why: format!("It waits for {awaited}. {}", finding.why), ..finding }),
                None => {
                    let sentences = [finding.why].into_iter().chain(unused_actions(loaded, record));
                    warnings.push(Finding { why: Vec::from_iter(sentences).join(" "), ..finding });
                }
            }
        }
        self.add_refusals(loaded, &mut warnings);
        warnings.extend(self.fidgeting());
        warnings.extend(self.troubles.iter().map(|(trouble, setting)| Finding {
            code: Code::WentWrong,
            path: KeyPath::default(),
            written: String::new(),
            message: trouble.clone(),
            why: format!("This came up with {setting}."),
        }));
        Findings { warnings, untried, counts: self.counts(), runs: self.runs, ticks: self.ticks }
    }

    /// A refusal that is the reason why a piece never happened goes with that piece.
    fn add_refusals(&self, loaded: &LoadedPack, warnings: &mut Vec<Finding>) {
        for ((who, act, ids), repeated) in &self.refusals.repeated {
            let act = Vec::from_iter([act].into_iter().chain(ids).map(|word| spaced(word))).join(" ");
            let message = format!("{} is refused \"{act}\" {} times in a row", repeated.name, repeated.times);
            let written = own_line(loaded, &repeated.origin);
            let path = written.as_ref().map_or(KeyPath::of(&["cast", who]), |_| key_path(&repeated.origin));
            match warnings
                .iter_mut()
                .find(|finding| finding.code == Code::NeverHappened && finding.path == path)
            {
                Some(finding) => finding.why = format!("{message}. {}", finding.why),
                None => {
                    let why = format!(
                        "The world says: {} (tick {}, {})",
                        repeated.reason, repeated.tick, repeated.setting
                    );
                    warnings.push(Finding {
                        code: Code::OftenRefused,
                        path,
                        written: written.unwrap_or_default(),
                        message,
                        why,
                    });
                }
            }
        }
    }

    fn fidgeting(&self) -> Vec<Finding> {
        let idle = Vec::from_iter(&self.fidgeters);
        let findings = idle.iter().take(MAX_FIDGETERS).enumerate().map(|(index, who)| Finding {
            code: Code::OnlyFidgets,
            path: KeyPath::of(&["cast", who]),
            written: String::new(),
            message: match idle.len().saturating_sub(MAX_FIDGETERS) {
                more if more > 0 && index + 1 == MAX_FIDGETERS => format!("\"{who}\" and {more} more only fidget"),
                _ => format!("\"{who}\" only fidgets"),
            },
            why: "Give this character a thread, a goal, or a role that has work. One who is meant only to answer can \
                  have `autonomy = \"reactive\"`."
                .into(),
        });
        findings.collect()
    }
}

/// Whether `record` has not happened only because `first` has not, or for the very same reason.
fn follows_from(record: &Record, first: &Record) -> bool {
    let (piece, other) = (&record.piece, &first.piece);
    let why = |record: &Record| record.nearest().map(|miss| miss.headway.why.clone());
    let shares = |keys: usize| piece.path.0.get(..keys) == other.path.0.get(..keys);
    match (piece.kind, other.kind) {
        (Kind::Beat, Kind::Beat) => shares(2),
        (Kind::Hint, Kind::Hint) => shares(2) && why(record) == why(first),
        (Kind::Lesson, Kind::Duty) => piece.path == other.path && record.stage() == Some(Stage::Possible),
        _ => false,
    }
}

/// `more` is how many other pieces it stands for.
fn finding(record: &Record, more: usize) -> Finding {
    let piece = &record.piece;
    let (name, has_failed) = (&piece.name, record.stage() == Some(Stage::Failed));
    let message = match piece.kind {
        Kind::Hint => {
            let puzzle = name.split('.').next().unwrap_or_default();
            let (hints, are) =
                if more == 0 { ("a hint".into(), "is") } else { (counted(more + 1, "hint"), "are") };
            format!(
                "{hints} for \"{puzzle}\" {are} never {}",
                if has_failed { "given in full" } else { "given" }
            )
        }
        Kind::Beat => {
            let rest = if more == 0 {
                String::new()
            } else {
                format!(", and holds up {}", counted(more, "later beat"))
            };
            format!("the beat \"{}\" never starts{rest}", name.rsplit('.').next().unwrap_or_default())
        }
        Kind::Goal => format!("the goal \"{name}\" is never attained"),
        Kind::Lesson => format!("the duty \"{name}\" is never learned"),
        Kind::Puzzle => format!("the puzzle \"{name}\" is never solved"),
        Kind::Occasion => format!("nobody attends the occasion \"{name}\""),
        kind => {
            format!("the {} \"{name}\" never {}", kind.name(), if has_failed { "finishes" } else { "starts" })
        }
    };
    let mut sentences = vec![record.nearest().map_or("No character is there to do it.".into(), nearest)];
    if let Some((line, Some(refusal))) =
        record.attempt.as_ref().filter(|_| record.stage() < Some(Stage::Condition))
    {
        sentences.push(format!("The stand-in player typed \"{line}\", and was told: {refusal}"));
    }
    if record.was_helped() {
        sentences.push("It does happen with the stand-in player's help. If it is meant to need a player, write a story test that plays it.".into());
    } else if piece.kind == Kind::Puzzle {
        sentences.push("If a player can solve it, write a story test that does.".into());
    }
    let (path, written) = (piece.path.clone(), piece.written.clone());
    Finding { code: Code::NeverHappened, path, written, message, why: sentences.join(" ") }
}

fn nearest(miss: &Miss) -> String {
    let Miss { headway, tick, setting, .. } = miss;
    match &miss.who {
        Some(who) if headway.stage > Stage::Unprompted => {
            let unknown = match miss.is_unknown {
                true => format!(" It is true in the world, but \"{who}\" has not seen it or been told."),
                false => String::new(),
            };
            let (sentence, logic) = reason::split(&headway.why);
            let logic = logic.map(|logic| format!(" Logic: {logic}")).unwrap_or_default();
            format!("{sentence}{unknown}{logic} (The nearest miss: {who}, tick {tick}, {setting}.)")
        }
        _ => headway.why.clone(),
    }
}
