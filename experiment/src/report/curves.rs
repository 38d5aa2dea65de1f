//! Draws a time series: a curve of means for each condition, in the band of their intervals.

use troupe_language::counted;

use super::html::text;
use super::plot::{Scale, extent};
use super::{COLOURS, colour};
use crate::results::{Cell, Point, Series, label};
use crate::statistics::Estimate;

const HEIGHT: f64 = 250.0;

/// Curves are drawn in a box this wide, which is then stretched to the page.
const WIDTH: f64 = 1000.0;

/// The most charts for one measure.
const MAX_CHARTS: usize = 24;

/// A chart for each group, and for each set of conditions that colours can tell apart.
pub(super) fn charts(series: &Series<'_>) -> String {
    let points = || series.groups.iter().flat_map(|(_, points)| points);
    let estimates = || points().flat_map(|(_, cells)| cells).filter_map(|cell| cell.estimate);
    let ends = estimates().filter_map(|estimate| estimate.interval).flat_map(|(low, high)| [low, high]);
    let means: Vec<f64> = estimates().map(|estimate| estimate.mean).collect();
    let values = points().flat_map(|(_, cells)| cells).flat_map(|cell| &cell.values);
    let is_whole = values.clone().all(|(_, value)| value.fract() == 0.0);
    // A few runs give wide intervals. The axis ends where the runs do, so that bands do not flatten the curves.
    let (least, most) = extent(values.map(|(_, value)| *value));
    let shown = ends.map(|end| end.min(most).max(least)).chain(means);
    let scale = Scale::over(shown, is_whole, series.measure.kind.is_fraction(), series.notation);

    let conditions = points().next().map_or(0, |(_, cells)| cells.len());
    let all = series.groups.iter().flat_map(|(group, points)| {
        (0..conditions)
            .step_by(COLOURS)
            .map(move |start| (group, points, start..conditions.min(start + COLOURS)))
    });
    let charts = all.clone().take(MAX_CHARTS).map(|(group, points, places)| {
        let title = series.measure.by.as_ref().map(|by| format!("{by}: {}", label(group)));
        chart(series, &scale, &title.unwrap_or_default(), points, places)
    });
    let rest = match all.count().saturating_sub(MAX_CHARTS) {
        0 => String::new(),
        rest => format!(
            "<p class=\"key\">{} left out. <code>series.csv</code> has every point.</p>\n",
            counted(rest, "more chart")
        ),
    };
    format!("<div class=\"charts\">{}</div>\n{rest}", charts.collect::<String>())
}

fn chart(
    series: &Series<'_>,
    scale: &Scale,
    title: &str,
    points: &[Point<'_>],
    places: std::ops::Range<usize>,
) -> String {
    let (Some((first, cells)), Some((last, _))) = (points.first(), points.last()) else {
        return String::new();
    };
    let across = |tick: u64| (tick - first) as f64 / (last - first).max(1) as f64;
    let y = |value: f64| HEIGHT * (1.0 - scale.place(value).clamp(0.0, 1.0));
    let mut axes = String::new();
    for value in scale.marks() {
        let (y, number) = (y(value), series.notation.short(value));
        axes += &format!(
            "<line class=\"grid\" x2=\"100%\" y1=\"{y:.1}\" y2=\"{y:.1}\"/><text class=\"side\" x=\"-6\" y=\"{:.1}\">{number}</text>",
            y + 4.0
        );
    }
    let ticks = Scale::over([*first as f64, *last as f64].into_iter(), true, false, series.notation);
    for tick in ticks.marks().map(|tick| tick as u64).filter(|tick| (first..=last).contains(&tick)) {
        axes += &format!(
            "<line class=\"grid\" x1=\"{0:.2}%\" x2=\"{0:.2}%\" y2=\"{1}\"/><text x=\"{0:.2}%\" y=\"{2}\">{tick}</text>",
            100.0 * across(tick),
            HEIGHT + 4.0,
            HEIGHT + 17.0
        );
    }
    axes += &format!("<text x=\"50%\" y=\"{}\">Tick</text>", HEIGHT + 33.0);

    let spot = |tick: u64, value: f64| format!("{:.1},{:.1}", WIDTH * across(tick), y(value));
    let (mut bands, mut curves, mut legend) = (String::new(), String::new(), String::new());
    for place in places {
        let own: Vec<(u64, Option<Estimate>)> =
            points.iter().map(|(tick, cells)| (*tick, cells[place].estimate)).collect();
        let Cell { condition, .. } = &cells[place];
        let (class, name) = (colour(place), text(&condition.name));
        let intervals: Vec<_> =
            own.iter().map(|(tick, estimate)| Some((*tick, (*estimate)?.interval?))).collect();
        let band = outline(&intervals, |stretch| {
            let upper = stretch.iter().map(|(tick, (_, high))| spot(*tick, *high));
            upper.chain(stretch.iter().rev().map(|(tick, (low, _))| spot(*tick, *low))).collect()
        });
        let means: Vec<_> = own.iter().map(|(tick, estimate)| Some((*tick, (*estimate)?.mean))).collect();
        let curve =
            outline(&means, |stretch| stretch.iter().map(|(tick, mean)| spot(*tick, *mean)).collect());
        bands += &format!("<path class=\"band {class}\" d=\"{band}\"/>");
        curves += &format!("<path class=\"curve {class}\" d=\"{curve}\"><title>{name}</title></path>");
        legend += &format!("<span class=\"{class}\"><span class=\"swatch\"></span>{name}</span> ");
    }
    format!(
        "<figure class=\"chart\"><figcaption>{}<span class=\"legend\">{legend}</span></figcaption>\
         <svg height=\"{}\" role=\"img\" aria-label=\"{}, tick by tick\">{axes}\
         <svg height=\"{HEIGHT}\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" preserveAspectRatio=\"none\">{bands}{curves}</svg></svg></figure>\n",
        text(title),
        HEIGHT + 38.0,
        text(&series.measure.name),
    )
}

/// A path with a line for each stretch of points that have values. A lone point is a line of no length, and so a dot.
fn outline<T: Copy>(points: &[Option<T>], spots: impl Fn(&[T]) -> Vec<String>) -> String {
    let stretches = points.split(Option::is_none).filter(|stretch| !stretch.is_empty());
    let line = |stretch: &[Option<T>]| {
        format!("M{}h0", spots(&Vec::from_iter(stretch.iter().flatten().copied())).join(" "))
    };
    stretches.map(line).collect()
}
