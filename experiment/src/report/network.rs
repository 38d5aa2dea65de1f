//! Draws each condition's social network. People stand in one ring, in the same order in every drawing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use troupe_language::{capitalised, counted, spaced};
use troupe_logic::Name;

use super::coverage;
use super::html::text;
use crate::Results;

const RADIUS: f64 = 200.0;

/// The room for names around the ring.
const MARGIN: f64 = 82.0;

/// With more people than this, names lie along the radius.
const MAX_LEVEL_NAMES: usize = 30;

const MAX_PEOPLE: usize = 60;
const MAX_DRAWINGS: usize = 24;
const MAX_NAME_LETTERS: usize = 10;

/// A liking or a familiarity that is nearer to 0 than these is not drawn.
const LEAST: f64 = 10.0;
const LEAST_FAMILIARITY: f64 = 4.0;

/// The most lines of each sort in a drawing, for each person in it.
const LINES_EACH: usize = 5;

/// One condition's last network, as means over its runs. Somebody who is a stranger in a run counts as 0 in it.
#[derive(Default)]
struct Mean<'a> {
    runs: usize,
    people: BTreeSet<&'a Name>,
    minds: BTreeSet<&'a Name>,
    ties: BTreeMap<(&'a Name, &'a Name), Tie>,
}

#[derive(Clone, Copy, Default)]
struct Tie {
    familiarity: f64,
    liking: f64,
    trust: f64,
}

impl Results<'_> {
    pub(super) fn network(&self) -> String {
        let Some(sample) = &self.design.measures.network else { return String::new() };
        let conditions = &self.design.conditions;
        let means: Vec<Mean<'_>> =
            (0..conditions.len().min(MAX_DRAWINGS)).map(|place| self.mean(place)).collect();
        let ring = ring(&means);
        let mut omitted = String::new();
        if means.iter().flat_map(|mean| &mean.people).any(|person| !ring.contains(person)) {
            omitted += &format!(" Only the {MAX_PEOPLE} people with the strongest ties are drawn.");
        }
        if conditions.len() > MAX_DRAWINGS {
            omitted += &format!(" Only the first {MAX_DRAWINGS} conditions are drawn.");
        }
        let drawings =
            conditions.iter().zip(&means).map(|(condition, mean)| mean.drawing(&condition.name, &ring));
        format!(
            "<h2 id=\"network\">The social network</h2>\n<p class=\"definition\">Read for {}</p>\n\
             <p class=\"key\">A line runs from its thick end to the person who is <b class=\"likes\">liked</b> or \
             <b class=\"dislikes\">disliked</b>, by {LEAST} or more on average over the runs, and is thicker for a stronger \
             feeling. A grey line joins people who only know each other. A larger dot is somebody better known, and its \
             colour is how others feel about them. Point at a person to see only their lines. \
             <code>network.csv</code> has every tie, with its trust.{omitted}</p>\n<div class=\"networks\">\n{}</div>\n",
            coverage(sample),
            drawings.collect::<String>()
        )
    }

    fn mean(&self, condition: usize) -> Mean<'_> {
        let networks =
            self.runs_of(condition).iter().filter_map(|run| run.outcome.as_ref().ok()?.networks.last());
        let mut mean = Mean { runs: networks.clone().count(), ..Mean::default() };
        for network in networks {
            mean.people.extend(&network.people);
            mean.minds.extend(&network.minds);
            for ((from, to), values) in &network.ties {
                let [familiarity, liking, trust] = values.map(|value| value as f64);
                let tie = mean.ties.entry((from, to)).or_default();
                (tie.familiarity, tie.liking, tie.trust) =
                    (tie.familiarity + familiarity, tie.liking + liking, tie.trust + trust);
            }
        }
        let runs = mean.runs as f64;
        for tie in mean.ties.values_mut() {
            *tie = Tie {
                familiarity: tie.familiarity / runs,
                liking: tie.liking / runs,
                trust: tie.trust / runs,
            };
        }
        mean
    }
}

/// Orders people round the ring so that those who are close stand together, which keeps lines short.
fn ring<'a>(means: &[Mean<'a>]) -> Vec<&'a Name> {
    let (mut closeness, mut weights) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
    for (&(from, to), tie) in means.iter().flat_map(|mean| &mean.ties) {
        for (one, other) in [(from, to), (to, from)] {
            *closeness.entry((one, other)).or_default() +=
                (tie.liking.max(0.0) * 3.0 + tie.familiarity) as i64;
            *weights.entry(one).or_default() += (tie.liking.abs() + tie.familiarity) as i64;
        }
    }
    let mut people =
        Vec::from_iter(means.iter().flat_map(|mean| mean.people.iter().copied()).collect::<BTreeSet<_>>());
    people.sort_by_key(|person| Reverse(weights.get(person)));
    people.truncate(MAX_PEOPLE);
    let row = |one| people.iter().map(|other| closeness.get(&(one, *other)).copied().unwrap_or(0)).collect();
    let closeness: Vec<Vec<i64>> = people.iter().map(|one| row(*one)).collect();

    // Two people change places whenever that shortens the lines. The total only falls, so this ends.
    let size = people.len();
    let mut order = Vec::from_iter(0..size);
    let length = |order: &[usize], seat: usize| -> i64 {
        let distance = |other: usize| seat.abs_diff(other).min(size - seat.abs_diff(other)) as i64;
        (0..size).map(|other| closeness[order[seat]][order[other]] * distance(other)).sum()
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (one, other) in (0..size).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let before = length(&order, one) + length(&order, other);
            order.swap(one, other);
            if length(&order, one) + length(&order, other) < before {
                has_changed = true;
            } else {
                order.swap(one, other);
            }
        }
    }
    order.into_iter().map(|index| people[index]).collect()
}

fn called(person: &Name) -> String {
    capitalised(&spaced(person))
}

fn feeling(liking: f64) -> &'static str {
    if liking < 0.0 { "dislikes" } else { "likes" }
}

/// The point in the direction `angle`, clockwise from the top.
fn point(angle: f64, radius: f64) -> (f64, f64) {
    (radius * angle.sin(), -radius * angle.cos())
}

/// A line between two points of the ring bends toward this, so that it passes clear of those between them.
fn bend((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> (f64, f64) {
    let pull = 0.45 - 0.35 * (x2 - x1).hypot(y2 - y1) / (2.0 * RADIUS);
    ((x1 + x2) * pull * 0.9, (y1 + y2) * pull * 0.9)
}

/// A curved wedge that is `width` wide at its start, and comes to a point.
fn wedge(from: (f64, f64), to: (f64, f64), width: f64) -> String {
    let ((x1, y1), (x2, y2), (x, y)) = (from, to, bend(from, to));
    let aside = |dx: f64, dy: f64, by: f64| (-dy * by / dx.hypot(dy), dx * by / dx.hypot(dy));
    let ((ax, ay), (bx, by)) = (aside(x - x1, y - y1, width / 2.0), aside(x2 - x1, y2 - y1, width / 3.0));
    format!(
        "M{:.1},{:.1}Q{:.1},{:.1} {x2:.1},{y2:.1}Q{:.1},{:.1} {:.1},{:.1}Z",
        x1 + ax,
        y1 + ay,
        x + bx,
        y + by,
        x - bx,
        y - by,
        x1 - ax,
        y1 - ay
    )
}

fn name_at(person: &Name, angle: f64, people: usize) -> String {
    let (mut name, (x, y)) = (called(person), point(angle, RADIUS + 15.0));
    if name.chars().count() > MAX_NAME_LETTERS {
        name = name.chars().take(MAX_NAME_LETTERS - 1).chain(['…']).collect();
    }
    let side = if x < 0.0 { "left" } else { "right" };
    let (class, y, turn) = match people {
        ..=MAX_LEVEL_NAMES => (if x.abs() < 5.0 { "" } else { side }, y * 1.02, String::new()),
        _ => {
            let degrees = angle.to_degrees() + if x < 0.0 { 90.0 } else { -90.0 };
            (side, y, format!(" transform=\"rotate({degrees:.1} {x:.1} {y:.1})\""))
        }
    };
    format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\"{turn}>{}</text>", text(&name))
}

impl Mean<'_> {
    fn tie(&self, from: &Name, to: &Name) -> Tie {
        self.ties.get(&(from, to)).copied().unwrap_or_default()
    }

    /// The strongest of the ties in the ring that `strength` puts at `least` or more, and how many there are in all.
    fn strongest(
        &self,
        ring: &[&Name],
        least: f64,
        strength: impl Fn(&Name, &Name) -> f64,
    ) -> (Vec<(usize, usize)>, usize) {
        let pairs = (0..ring.len()).flat_map(|from| (0..ring.len()).map(move |to| (from, to)));
        let strength = |&(from, to): &(usize, usize)| strength(ring[from], ring[to]);
        let mut pairs = Vec::from_iter(pairs.filter(|pair| strength(pair) >= least));
        pairs.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        let all = pairs.len();
        pairs.truncate(LINES_EACH * ring.len());
        (pairs, all)
    }

    fn drawing(&self, condition: &str, ring: &[&Name]) -> String {
        let angle = |seat: usize| TAU * seat as f64 / ring.len() as f64;
        let spot = |seat: usize| point(angle(seat), RADIUS);
        let (felt, feelings) = self.strongest(ring, LEAST, |from, to| self.tie(from, to).liking.abs());
        let (known, _) = self.strongest(ring, LEAST_FAMILIARITY, |one, other| {
            let both = [self.tie(one, other), self.tie(other, one)];
            let is_plain = one < other && both.iter().all(|tie| tie.liking.abs() < LEAST);
            if is_plain { both[0].familiarity.max(both[1].familiarity) } else { 0.0 }
        });
        let mut marks = String::new();
        for &(one, other) in &known {
            let ((x1, y1), (x2, y2), (x, y)) = (spot(one), spot(other), bend(spot(one), spot(other)));
            marks += &format!(
                "<path class=\"knows of-{one} of-{other}\" d=\"M{x1:.1},{y1:.1}Q{x:.1},{y:.1} {x2:.1},{y2:.1}\"/>"
            );
        }
        for &(from, to) in felt.iter().rev() {
            let Tie { familiarity, liking, trust } = self.tie(ring[from], ring[to]);
            marks += &format!(
                "<path class=\"{} of-{from} of-{to}\" d=\"{}\"><title>{} toward {}: liking {liking:.0}, trust {trust:.0}, familiarity {familiarity:.0}</title></path>",
                feeling(liking),
                wedge(spot(from), spot(to), 1.0 + liking.abs() / 11.0),
                text(&called(ring[from])),
                text(&called(ring[to]))
            );
        }
        for (seat, person) in ring.iter().enumerate().filter(|(_, person)| self.people.contains(**person)) {
            let others = (self.minds.len() - usize::from(self.minds.contains(*person))).max(1) as f64;
            let received = |value: fn(Tie) -> f64| {
                self.people.iter().map(|from| value(self.tie(from, person))).sum::<f64>() / others
            };
            let (familiarity, liking, (x, y)) =
                (received(|tie| tie.familiarity), received(|tie| tie.liking), spot(seat));
            marks += &format!(
                "<g class=\"person at-{seat}\"><title>{}: others' mean liking is {liking:.0}, and their familiarity {familiarity:.0}</title>\
                 <circle class=\"{}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{:.1}\"/>{}</g>",
                text(&called(person)),
                if liking.abs() < LEAST / 2.0 { "" } else { feeling(liking) },
                3.0 + familiarity.sqrt() * 0.8,
                name_at(person, angle(seat), ring.len())
            );
        }
        let among_cast = self.ties.iter().filter(|((_, to), _)| self.minds.contains(to));
        let pairs = self.minds.len() * self.minds.len().saturating_sub(1);
        let mean = among_cast.map(|(_, tie)| tie.liking).sum::<f64>() / pairs.max(1) as f64;
        let cut = if felt.len() < feelings {
            format!(", of which the {} strongest are drawn", felt.len())
        } else {
            String::new()
        };
        let (name, reach, tall) = (
            text(condition),
            RADIUS + MARGIN + 15.0,
            RADIUS + if ring.len() > MAX_LEVEL_NAMES { MARGIN + 15.0 } else { 35.0 },
        );
        format!(
            "<figure class=\"network\"><figcaption>{name}<small>{}; {}{cut}; mean liking within the cast {:.1}</small></figcaption>\
             <svg viewBox=\"-{reach} -{tall} {} {}\" role=\"img\" aria-label=\"The network of {name}\">{marks}</svg></figure>\n",
            counted(self.runs, "run"),
            counted(feelings, "coloured tie"),
            mean + 0.0,
            2.0 * reach,
            2.0 * tall,
        )
    }
}

/// The rules of style that keep a person's lines bright while they are pointed at, since the page has no script.
pub(super) fn style() -> String {
    let selectors =
        (0..MAX_PEOPLE).map(|seat| format!(".network svg:has(.at-{seat}:hover) path:not(.of-{seat})"));
    format!("{} {{ opacity: 0.05; }}\n", selectors.collect::<Vec<_>>().join(",\n"))
}
