//! The tables that only some experiments have: series, answers, scores, ties and traits.

use serde_json::{Value, json};

use super::{SUMMARY, group, number, summary};
use crate::measure::{Answer, Response};
use crate::results::Series;
use crate::traits::Draw;
use crate::{Readings, Results};

const SERIES: [&str; 6] = ["condition", "seed", "measure", "group", "tick", "value"];
#[rustfmt::skip]
const ANSWERS: [&str; 16] = [
    "condition", "seed", "tick", "interview", "item", "who", "question", "text", "knows", "yes", "lie", "claim", "chain",
    "end", "understood", "points",
];
const SCORES: [&str; 6] = ["condition", "seed", "tick", "questionnaire", "who", "score"];
const TIES: [&str; 8] = ["condition", "seed", "tick", "from", "to", "familiarity", "liking", "trust"];
const TRAITS: [&str; 5] = ["condition", "seed", "who", "trait", "value"];

pub(super) const COLUMNS: [&[&str]; 5] = [&SERIES, &ANSWERS, &SCORES, &TIES, &TRAITS];

impl Results<'_> {
    /// Each has its text only if the experiment asks for what it holds.
    pub(crate) fn extra_tables(&self, series: &[Series<'_>]) -> [(&'static str, Option<String>); 7] {
        let (measures, conditions) = (&self.design.measures, &self.design.conditions);
        let has_answers = !measures.interviews.is_empty();
        let has_scores = measures.interviews.iter().any(|interview| interview.is_questionnaire);
        let has_traits = conditions.iter().any(|condition| !condition.settings.traits.is_empty());
        [
            ("series.csv", (!series.is_empty()).then(|| self.csv(&SERIES, self.points(series)))),
            ("series_summary.csv", (!series.is_empty()).then(|| self.series_summary_csv(series))),
            ("answers.csv", has_answers.then(|| self.csv(&ANSWERS, self.answers()))),
            ("answers.jsonl", has_answers.then(|| self.jsonl(&ANSWERS, self.answers()))),
            ("scores.csv", has_scores.then(|| self.csv(&SCORES, self.scores()))),
            ("network.csv", measures.network.is_some().then(|| self.csv(&TIES, self.ties()))),
            ("traits.csv", has_traits.then(|| self.csv(&TRAITS, self.draws()))),
        ]
    }

    /// Each run that did not fail, with its condition's id and its seed.
    fn measured(&self) -> impl Iterator<Item = (&str, u64, &Readings)> {
        self.runs.iter().filter_map(|run| {
            Some((self.design.conditions[run.condition].id.as_str(), run.seed, run.outcome.as_ref().ok()?))
        })
    }

    fn points(&self, series: &[Series<'_>]) -> impl Iterator<Item = [Value; 6]> {
        self.measured().flat_map(move |(condition, seed, readings)| {
            series.iter().flat_map(move |Series { index, measure, groups, .. }| {
                groups.iter().flat_map(move |(of, _)| {
                    readings.values[*index].iter().map(move |(tick, groups)| {
                        let value = number(measure.value(groups, of));
                        [json!(condition), json!(seed), json!(measure.id), group(of), json!(tick), value]
                    })
                })
            })
        })
    }

    fn series_summary_csv(&self, series: &[Series<'_>]) -> String {
        let rows = series.iter().flat_map(|Series { measure, groups, .. }| {
            groups.iter().flat_map(move |(of, points)| {
                points.iter().flat_map(move |(tick, cells)| {
                    // Conditions may end at different ticks.
                    let taken =
                        cells.iter().filter(|cell| measure.is_read_at(*tick, cell.condition.settings.ticks));
                    taken.map(move |cell| [json!(tick)].into_iter().chain(summary(measure, of, cell)))
                })
            })
        });
        self.csv(&[&["tick"][..], &SUMMARY].concat(), rows)
    }

    fn responses(&self) -> impl Iterator<Item = (&str, u64, &Response)> {
        self.measured().flat_map(|(condition, seed, readings)| {
            readings.responses.iter().map(move |response| (condition, seed, response))
        })
    }

    fn answers(&self) -> impl Iterator<Item = [Value; 16]> {
        self.responses().flat_map(|(condition, seed, response)| {
            let interview = &self.design.measures.interviews[response.interview];
            let answers = interview.questions.iter().zip(&response.answers);
            answers.map(move |(question, Answer { said, points })| {
                [
                    json!(condition),
                    json!(seed),
                    json!(response.tick),
                    json!(interview.id),
                    json!(question.item),
                    json!(response.who),
                    json!(question.words),
                    json!(said.text),
                    json!(said.knows),
                    json!(said.yes),
                    json!(said.lie),
                    json!(said.claim),
                    json!(said.chain),
                    json!(said.end),
                    json!(said.understood),
                    json!(interview.is_questionnaire.then_some(points)),
                ]
            })
        })
    }

    fn scores(&self) -> impl Iterator<Item = [Value; 6]> {
        self.responses().filter_map(|(condition, seed, response @ Response { tick, who, .. })| {
            let interview = &self.design.measures.interviews[response.interview];
            let row = [
                json!(condition),
                json!(seed),
                json!(tick),
                json!(interview.id),
                json!(who),
                json!(response.score()),
            ];
            interview.is_questionnaire.then_some(row)
        })
    }

    fn ties(&self) -> impl Iterator<Item = [Value; 8]> {
        self.measured().flat_map(|(condition, seed, readings)| {
            readings.networks.iter().flat_map(move |network| {
                network.ties.iter().map(move |((from, to), values)| {
                    let [familiarity, liking, trust] = values.map(Value::from);
                    [
                        json!(condition),
                        json!(seed),
                        json!(network.tick),
                        json!(from),
                        json!(to),
                        familiarity,
                        liking,
                        trust,
                    ]
                })
            })
        })
    }

    /// A failed run has its rows too, since a draw may be why it failed.
    fn draws(&self) -> impl Iterator<Item = [Value; 5]> {
        self.runs.iter().flat_map(|run| {
            let condition = &self.design.conditions[run.condition];
            condition.settings.draws(run.seed).map(|Draw { of, who, value }| {
                [json!(condition.id), json!(run.seed), json!(who), json!(of.id), json!(value)]
            })
        })
    }
}
