//! The report: one page that needs no other file, no script and no network.

mod answers;
mod curves;
mod html;
mod network;
mod plot;
mod section;

use html::{block, code, paragraphs, text};
use troupe_language::{counted, listed};

use crate::measure::Sample;
use crate::results::{Finding, Series};
use crate::{Results, Settings, Trait};

const STYLE: &str = include_str!("style.css");

/// As many as the style has.
const COLOURS: usize = 6;

fn colour(condition: usize) -> String {
    format!("colour-{}", condition % COLOURS)
}

/// What a condition adds to its world, a line for each.
fn flags(settings: &Settings) -> String {
    let with = settings.with.iter().map(|file| format!("with {file}"));
    let set = settings.set.iter().map(|setting| format!("set {setting}"));
    let script = settings.script.iter().map(|file| format!("script {file}"));
    let minds = settings.minds.iter().map(|(who, command)| format!("mind {who}={command}"));
    let turn = settings.turn_ms.iter().map(|ms| format!("{ms} ms a turn"));
    let traits = settings.traits.iter().map(|Trait { key, who, distribution, .. }| {
        let whom = if let [one] = &who[..] { one.to_string() } else { counted(who.len(), "character") };
        format!("draw {key} for {whom}: {distribution}")
    });
    with.chain(set)
        .chain(traits)
        .chain(script)
        .chain(minds)
        .chain(turn)
        .map(|line| format!("<br>{}", code(&line)))
        .collect()
}

/// Whom an interview or the network covers and when, to end a sentence, and which round is shown.
fn coverage(Sample { schedule, who, among }: &Sample) -> String {
    let who: Vec<String> = who.iter().map(|who| text(who)).collect();
    let whom = if who.is_empty() { "everybody".into() } else { listed(&who, "and") };
    let among = among.as_ref().map(|(_, among)| format!(" for whom {} holds,", code(among)));
    let shown = schedule.is_series().then(|| format!(" What follows is from {}.", schedule.last_in_words()));
    format!("{whom}{} {}.{}", among.unwrap_or_default(), schedule.in_words(), shown.unwrap_or_default())
}

fn measures(findings: &[Finding<'_>], series: &[Series<'_>]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let sections = findings.iter().enumerate().map(|(index, finding)| {
        section::section(finding, series.iter().find(|series| series.index == index))
    });
    format!(
        "<h2>Measures</h2>\n<p class=\"key\">A coloured dot or a thin line is a run, and a larger dot is several with one \
         value. The mark on the bar is their mean, and the bar is its <a href=\"#method\">95% confidence interval</a>.{}</p>\n{}",
        if series.is_empty() {
            ""
        } else {
            " A curve joins the means over time, and its band is the interval at each tick, as far as the axis goes."
        },
        sections.collect::<String>()
    )
}

impl Results<'_> {
    pub(crate) fn report(&self, findings: &[Finding<'_>], series: &[Series<'_>]) -> String {
        let design = self.design;
        let (name, about) = (text(&design.name), paragraphs(&design.about));
        let outcome = match self.failures().count() {
            0 => "none failed".into(),
            failed => format!("<a class=\"failed\" href=\"#failed\">{failed} failed</a>"),
        };
        let size = format!(
            "{} × {} = {}",
            counted(design.conditions.len(), "condition"),
            counted(design.seeds.clone().count(), "seed"),
            counted(self.runs.len(), "run")
        );
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{name}</title>
<style>
{STYLE}{pointing}</style>
</head>
<body>
<main>
<h1>{name}</h1>
<p class="size">{size}; {outcome}.</p>
{about}{contents}{failures}{logs}{conditions}{measures}{interviews}{network}{method}{further}<h2>The experiment's file</h2>
{source}<p class="faint">Made by Troupe {version}. <code>manifest.json</code> has all that decided these runs.</p>
</main>
</body>
</html>
"#,
            failures = self.failed_runs(),
            logs = self.logs(),
            conditions = self.conditions(),
            contents = self.contents(),
            measures = measures(findings, series),
            interviews = self.interviews(),
            network = self.network(),
            pointing = design.measures.network.as_ref().map(|_| network::style()).unwrap_or_default(),
            method = self.method(),
            further = self.further(),
            source = block(&design.source),
            version = env!("CARGO_PKG_VERSION"),
        )
    }

    fn contents(&self) -> String {
        let all = &self.design.measures;
        let measures = all.each.iter().map(|one| (format!("measure-{}", one.id), one.name.clone()));
        let interviews = all
            .interviews
            .iter()
            .map(|one| (format!("interview-{}", one.id), format!("Answers: {}", one.name)));
        let network = all.network.iter().map(|_| ("network".into(), "The social network".into()));
        let links = measures.chain(interviews).chain(network);
        let links =
            links.map(|(id, name)| format!("<li><a href=\"#{}\">{}</a></li>", text(&id), text(&name)));
        format!("<nav><ul>{}</ul></nav>\n", links.collect::<String>())
    }

    fn failed_runs(&self) -> String {
        let rows = self.failures().map(|(condition, run, why)| {
            let (name, folder) = (text(&condition.name), code(&run.folder));
            format!("<tr><th scope=\"row\">{name}</th><td>{}</td><td class=\"words\">{}</td><td>{folder}</td></tr>\n", run.seed, text(why))
        });
        match rows.collect::<String>() {
            none if none.is_empty() => none,
            rows => format!(
                "<aside id=\"failed\">\n<h2 class=\"failed\">Failed runs</h2>\n\
                 <p>These are in no mean. If a run's failing has to do with what it would have shown, the means are biased.</p>\n\
                 <div class=\"wide\"><table><thead><tr><th>Condition</th><th>Seed</th><th class=\"words\">Why</th><th>Folder</th></tr></thead>\n\
                 <tbody>\n{rows}</tbody></table></div>\n</aside>\n"
            ),
        }
    }

    /// A script's line that was refused shows only there.
    fn logs(&self) -> String {
        let mut logs = self.runs.iter().filter(|run| run.outcome.is_ok()).filter_map(|run| run.log.as_ref());
        logs.next().map_or(String::new(), |first| {
            let runs = counted(1 + logs.count(), "run");
            format!("<p><b>{runs} printed warnings or other output</b>, as in {}.</p>\n", code(first))
        })
    }

    fn conditions(&self) -> String {
        let has_minds = self.has_outside_minds();
        let rows = self.design.conditions.iter().enumerate().map(|(place, condition)| {
            let (settings, failed) = (&condition.settings, self.failed(place));
            format!(
                "<tr class=\"{}\"><th scope=\"row\"><span class=\"swatch\"></span>{}</th><td class=\"words\">{}</td>\
                 <td class=\"words\">{}, {}{}<small>pack {}</small></td><td>{}</td><td{}>{failed}</td>{}</tr>\n",
                colour(place),
                text(&condition.name),
                text(&condition.about),
                code(&settings.world),
                counted(settings.ticks as usize, "tick"),
                flags(settings),
                text(&settings.pack_hash),
                self.runs_of(place).len(),
                if failed > 0 { " class=\"failed\"" } else { "" },
                if has_minds { format!("<td>{}</td>", self.missed_turns(place)) } else { String::new() },
            )
        });
        format!(
            "<h2>Conditions</h2>\n<div class=\"wide\"><table id=\"conditions\">\n<thead><tr><th>Condition</th><td></td>\
             <th class=\"words\">Settings</th><th>Runs</th><th>Failed</th>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
            if has_minds { "<th>Missed turns</th>" } else { "" },
            rows.collect::<String>()
        )
    }

    fn method(&self) -> String {
        let seeds = match (self.design.seeds.start(), self.design.seeds.end()) {
            (first, last) if first == last => format!("seed {first}"),
            (first, last) => format!("each of the seeds {first} to {last}"),
        };
        let undrawn = match self.design.seeds.clone().count() > plot::MAX_DRAWN {
            true => format!(
                "<li>A plot shows only the first {} runs. Means rest on them all.</li>\n",
                plot::MAX_DRAWN
            ),
            false => String::new(),
        };
        format!(
            r#"<h2 id="method">Method</h2>
<ul>
<li>Each condition was run in lockstep with {seeds}. A run gives one number for each measure and group, so the run is the
unit of every mean.</li>
<li>A mean's interval is Student's <i>t</i>, at 95%, cut off where the measure cannot go, such as below nought for a count.
It is rough when runs are few and lopsided, and has no width when all agree. A share of runs has Wilson's score interval.</li>
<li>A difference is from the first condition, paired by seed, with Student's <i>t</i> interval. Between shares it is in
percentage points (pp). No interval is corrected for the number of comparisons.</li>
<li>Thin lines are nudged apart a little, so that equal runs do not hide each other.</li>
<li>A run that failed, or that has no value, is left out of that mean and counted beside it.</li>
<li>The intervals say how much a mean owes to the choice of seeds. They say nothing of other worlds, or of people.</li>
{undrawn}</ul>
"#
        )
    }

    fn further(&self) -> String {
        let mut stored = self.runs.iter().filter(|run| run.outcome.is_ok()).map(|run| (run, &run.folder));
        let Some((first, one)) = stored.next() else { return String::new() };
        let pair = stored.clone().find(|(run, _)| run.seed == first.seed).or(stored.next());
        let diff = pair.map(|(_, other)| format!("troupe diff {one} {other}\n")).unwrap_or_default();
        let commands = format!("troupe replay {one} --stage\ntroupe why NAME --data {one} --tick N\n{diff}");
        format!(
            "<h2>Looking into a run</h2>\n<p>Every run is stored. Point at it in a plot for its seed. From this page's folder you can \
             watch it, ask why a character did something, or find where two runs part:</p>\n{}\
             <p>The numbers are in <code>results.csv</code>, and the means in <code>summary.csv</code>.</p>\n",
            block(&commands)
        )
    }
}
