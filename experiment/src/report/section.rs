//! The part of the report that shows one measure.

use troupe_language::counted;
use troupe_logic::Term;

use super::curves::charts;
use super::html::{code, paragraphs, text};
use super::plot::Scale;
use crate::measure::Kind;
use crate::results::{Cell, Finding, Series, label};

/// A measure that is split by fewer numbers than this is no curve.
const LEAST_SERIES: usize = 3;

pub(super) fn section(finding: &Finding<'_>, over_time: Option<&Series<'_>>) -> String {
    let measure = finding.measure;
    let written = measure.written.iter().map(|(key, condition)| format!("<b>{key}</b> {}", code(condition)));
    let split = measure.by.iter().map(|by| format!("<b>by</b> {}", code(by)));
    let numbers: Option<Vec<i64>> =
        finding.rows.iter().map(|(group, _)| group.as_ref().and_then(Term::as_int)).collect();
    let shown = match (numbers, &measure.by) {
        (Some(numbers), Some(by)) if numbers.len() >= LEAST_SERIES => series(finding, &numbers, by),
        _ => strips(finding),
    };
    let curves = over_time.zip(measure.schedule.as_ref()).map_or(String::new(), |(series, schedule)| {
        format!("{}<p class=\"key\">At {}:</p>\n", charts(series), schedule.last_in_words())
    });
    format!(
        "<section id=\"measure-{}\">\n<header>\n<h3>{}</h3>\n{}<p class=\"definition\">{}.<br>{}</p>\n</header>\n{curves}{shown}</section>\n",
        text(&measure.id),
        text(&measure.name),
        paragraphs(&measure.about),
        measure.meaning(),
        written.chain(split).collect::<Vec<_>>().join(" "),
    )
}

/// How many runs a mean rests on, and what became of the rest.
fn basis(finding: &Finding<'_>, cell: &Cell<'_>) -> String {
    let lack = if finding.measure.kind == Kind::First { "never" } else { "with no value" };
    let mut basis = counted(cell.values.len(), "run");
    if cell.without_value > 0 {
        basis += &format!("<small>{} {lack}</small>", cell.without_value);
    }
    if cell.failed > 0 {
        basis += &format!("<small class=\"failed\">{} failed</small>", cell.failed);
    }
    basis
}

fn mean(finding: &Finding<'_>, cell: &Cell<'_>) -> String {
    let Some(estimate) = cell.estimate else { return "<span class=\"faint\">none</span>".into() };
    let interval = match estimate.interval {
        None => "no interval".into(),
        Some((low, high)) if low == high => "every run".into(),
        Some(interval) => finding.notation.range(interval),
    };
    format!("<b>{}</b><small>{interval}</small>", finding.notation.show(estimate.mean))
}

fn difference(finding: &Finding<'_>, cell: &Cell<'_>) -> String {
    let Some((estimate, pairs)) = cell.difference else { return String::new() };
    let notation = finding.notation;
    let mut interval = match estimate.interval {
        None => "no interval".into(),
        Some((low, high)) if low == high => "every seed".into(),
        Some((low, high)) => format!("{} to {}", notation.bare(low), notation.bare(high)),
    };
    if pairs < cell.values.len() {
        interval += &format!("<br>{}", counted(pairs, "pair"));
    }
    let points = if finding.measure.kind.is_fraction() { " pp" } else { "" };
    let sign =
        if notation.bare(estimate.mean).parse().is_ok_and(|shown: f64| shown > 0.0) { "+" } else { "" };
    format!("{sign}{}{points}<small>{interval}</small>", notation.bare(estimate.mean))
}

/// A row for each condition, with its plot beside its numbers.
fn strips(finding: &Finding<'_>) -> String {
    let (scale, mut cells) = (Scale::of(finding), finding.rows.iter().flat_map(|(_, cells)| cells));
    let first = cells.clone().next().filter(|_| cells.any(|cell| cell.difference.is_some()));
    let against =
        first.map_or(String::new(), |first| format!("<th>Against {}</th>", text(&first.condition.name)));
    let mut table = format!(
        "<div class=\"wide\"><table class=\"strips\">\n<thead><tr><th>Condition</th><td class=\"plot\">{}</td>\
         <th>Mean<small>95% interval</small></th><th>Rests on</th>{against}</tr></thead>\n",
        scale.axis()
    );
    for (group, cells) in &finding.rows {
        table += "<tbody>\n";
        if let (Some(_), Some(by)) = (group, &finding.measure.by) {
            let columns = 4 + usize::from(first.is_some());
            table += &format!(
                "<tr class=\"group\"><th colspan=\"{columns}\">{}</th></tr>\n",
                text(&format!("{by}: {}", label(group)))
            );
        }
        for (place, cell) in cells.iter().enumerate() {
            table += &format!(
                "<tr class=\"{}\"><th scope=\"row\">{}</th><td class=\"plot\">{}</td><td>{}</td><td>{}</td>{}</tr>\n",
                super::colour(place),
                text(&cell.condition.name),
                scale.strip(cell),
                mean(finding, cell),
                basis(finding, cell),
                first.map_or(String::new(), |_| format!("<td>{}</td>", difference(finding, cell))),
            );
        }
        table += "</tbody>\n";
    }
    table + "</table></div>\n"
}

/// A panel for each condition, and under them the same as a table.
fn series(finding: &Finding<'_>, numbers: &[i64], by: &str) -> String {
    let (scale, first) = (Scale::of(finding), &finding.rows[0].1);
    let panels = (0..first.len()).map(|place| {
        let series: Vec<_> =
            numbers.iter().zip(&finding.rows).map(|(at, (_, cells))| (*at, &cells[place])).collect();
        format!("<div class=\"{}\">{}</div>", super::colour(place), scale.panel(&series, by))
    });
    let is_compared = finding.rows.iter().flat_map(|(_, cells)| cells).any(|cell| cell.difference.is_some());
    let compared = |place: usize| is_compared && place > 0;
    let heads = first.iter().enumerate().map(|(place, cell)| {
        let against =
            format!("<th class=\"against\"><small>against {}</small></th>", text(&first[0].condition.name));
        format!("<th>{}</th>{}", text(&cell.condition.name), if compared(place) { &against } else { "" })
    });
    let rows = numbers.iter().zip(&finding.rows).map(|(at, (_, cells))| {
        let cells = cells.iter().enumerate().map(|(place, cell)| {
            let against = format!("<td class=\"against\">{}</td>", difference(finding, cell));
            let (mean, basis) = (mean(finding, cell), basis(finding, cell));
            format!("<td>{mean}<small>{basis}</small></td>{}", if compared(place) { &against } else { "" })
        });
        format!("<tr><th scope=\"row\">{at}</th>{}</tr>\n", cells.collect::<String>())
    });
    format!(
        "<div class=\"panels\">{}</div>\n<div class=\"wide\"><table class=\"series\">\n\
         <thead><tr><th>{}</th>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
        panels.collect::<String>(),
        text(by),
        heads.collect::<String>(),
        rows.collect::<String>()
    )
}
