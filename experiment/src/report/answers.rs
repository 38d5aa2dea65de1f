//! The part of the report that shows interviews: what share answered how, and some answers.

use std::collections::{BTreeMap, BTreeSet};

use troupe_language::{capitalised, counted, spaced};

use super::html::{paragraphs, text};
use super::{colour, coverage};
use crate::Results;
use crate::measure::{Answer, Interview, Response};
use crate::words::Notation;

/// For each question and condition.
const QUOTED: usize = 4;

/// An answer, with the seed of its run and the response that it is part of.
type Given<'a> = (u64, &'a Response, &'a Answer);

impl Results<'_> {
    pub(super) fn interviews(&self) -> String {
        let interviews = self.design.measures.interviews.iter().enumerate();
        match interviews.map(|(index, interview)| self.interview(index, interview)).collect::<String>() {
            none if none.is_empty() => none,
            sections => format!(
                "<h2 id=\"interviews\">Interviews</h2>\n<p class=\"key\">Nobody remembers being asked, so asking changes \
                 no story. The figures pool the answers of all runs. The quotations are chosen to differ, and are no \
                 fair sample. <code>answers.csv</code> has every answer.</p>\n{sections}"
            ),
        }
    }

    fn interview(&self, index: usize, interview: &Interview) -> String {
        let listener =
            interview.listener.as_ref().map(|who| format!(" They take it that {} is asking.", text(who)));
        let tables = (0..interview.questions.len()).map(|question| self.question(index, interview, question));
        format!(
            "<section id=\"interview-{}\">\n<header>\n<h3>{}</h3>\n{}<p class=\"definition\">Put to {}{}</p>\n</header>\n{}</section>\n",
            text(&interview.id),
            text(&interview.name),
            paragraphs(&interview.about),
            coverage(&interview.sample),
            listener.unwrap_or_default(),
            tables.collect::<String>()
        )
    }

    /// The answers to one question in a condition's last round.
    fn given(&self, condition: usize, interview: usize, question: usize) -> Vec<Given<'_>> {
        let (settings, sample) =
            (&self.design.conditions[condition].settings, &self.design.measures.interviews[interview].sample);
        let last = sample.schedule.last(settings.ticks);
        let runs =
            self.runs_of(condition).iter().filter_map(|run| Some((run.seed, run.outcome.as_ref().ok()?)));
        let responses =
            runs.flat_map(|(seed, readings)| readings.responses.iter().map(move |response| (seed, response)));
        let wanted =
            responses.filter(|(_, response)| (response.interview, response.tick) == (interview, last));
        wanted.map(|(seed, response)| (seed, response, &response.answers[question])).collect()
    }

    fn question(&self, index: usize, interview: &Interview, place: usize) -> String {
        let question = &interview.questions[place];
        type Column = (&'static str, fn(&Answer) -> f64);
        let mut columns: Vec<Column> = vec![("Know", |answer| answer.said.knows.into())];
        if question.is_polar {
            columns.push(("Yes", |answer| (answer.said.yes == Some(true)).into()));
            columns.push(("No", |answer| (answer.said.yes == Some(false)).into()));
        }
        if interview.listener.is_some() {
            columns.push(("Lie", |answer| answer.said.lie.is_some().into()));
        }
        let shares = columns.len();
        if interview.is_questionnaire {
            columns.push(("Points", |answer| answer.points as f64));
        }
        let rows = self.design.conditions.iter().enumerate().map(|(condition, of)| {
            let given = self.given(condition, index, place);
            let figures = columns.iter().enumerate().map(|(column, (_, value))| {
                let mean = given.iter().map(|(.., answer)| value(answer)).sum::<f64>() / given.len() as f64;
                let shown = Notation::of(column < shares, [mean].into_iter()).show(mean);
                format!("<td>{}</td>", if given.is_empty() { "" } else { &shown })
            });
            format!(
                "<tr class=\"{}\"><th scope=\"row\"><span class=\"swatch\"></span>{}<small>{}</small></th>{}<td class=\"words\">{}</td></tr>\n",
                colour(condition),
                text(&of.name),
                counted(given.len(), "answer"),
                figures.collect::<String>(),
                varied(&given).into_iter().map(quotation).collect::<String>()
            )
        });
        format!(
            "<div class=\"wide\"><table class=\"answers\">\n<caption>“{}”</caption>\n\
             <thead><tr><th>Condition</th>{}<th class=\"words\">Some answers</th></tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
            text(&question.words),
            columns.iter().map(|(title, _)| format!("<th class=\"figure\">{title}</th>")).collect::<String>(),
            rows.collect::<String>()
        )
    }
}

/// One answer of each sort in turn, the commonest sort first, with no speaker or wording twice.
fn varied<'a>(given: &[Given<'a>]) -> Vec<Given<'a>> {
    let mut sorts = BTreeMap::<_, Vec<Given<'a>>>::new();
    for one @ (.., Answer { said, .. }) in given {
        sorts
            .entry((said.knows, said.yes, said.lie.is_some(), said.chain.len().min(2)))
            .or_default()
            .push(*one);
    }
    let mut sorts = Vec::from_iter(sorts.into_values());
    sorts.sort_by_key(|sort| std::cmp::Reverse(sort.len()));
    let (mut chosen, mut used) = (Vec::new(), BTreeSet::new());
    for sort in sorts.iter().cycle().take(sorts.len() * QUOTED) {
        let is_new =
            |(_, by, answer): &&Given<'_>| !used.contains(&by.name) && !used.contains(&answer.said.text);
        if let Some(one @ (_, by, answer)) = sort.iter().find(is_new) {
            used.extend([&by.name, &answer.said.text]);
            chosen.push(*one);
        }
    }
    chosen.truncate(QUOTED);
    chosen
}

fn quotation((seed, by, Answer { said, .. }): Given<'_>) -> String {
    let mut notes = vec![format!("seed {seed}")];
    if !said.chain.is_empty() {
        let tellers: Vec<String> = said.chain.iter().map(|teller| capitalised(&spaced(teller))).collect();
        notes.push(format!("by way of {}", tellers.join(" → ")));
    }
    notes.extend(said.lie.as_ref().map(|why| format!("a lie, {why}")));
    let words =
        if said.text.is_empty() { "says nothing.".into() } else { format!("“{}”", text(&said.text)) };
    format!(
        "<p><b>{}</b> {words} <span class=\"faint\">{}</span></p>",
        text(&by.name),
        text(&notes.join("; "))
    )
}
