//! A replay on a whole screen: the story so far, above a timeline.

use std::sync::Arc;
use std::time::Duration;

use ratatui::Frame;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph};
use tokio::time::Instant;
use troupe_model::text::clean;
use troupe_model::{Event, Id, Tempo, Tick};
use troupe_ops::shutdown;

use crate::screen::Screen;

const KEYS: &str = "Space play  . , step  ← → 10 ticks  PgUp PgDn 100  + - speed  Tab place  w why  q quit";
const SPEEDS: [u32; 8] = [10, 25, 50, 100, 200, 400, 800, 1600];

/// How much happens in each part of the timeline, from least to most.
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

struct Viewer {
    title: String,
    events: Vec<(Tick, Arc<Event>)>,
    places: Vec<Id>,
    /// An index into `places`, if only that one is shown.
    place: Option<usize>,
    tick: Tick,
    last: Tick,
    percent: u32,
    is_playing: bool,
    shows_reasons: bool,
}

pub async fn run(
    title: String,
    events: Vec<(Tick, Arc<Event>)>,
    from: Tick,
    last: Tick,
    tempo: Tempo,
) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let mut viewer = Viewer::new(title, events, from, last, tempo.percent);
    let ((mut screen, mut keys), mut last_tick) = (Screen::open()?, Instant::now());
    loop {
        screen.0.draw(|frame| viewer.draw(frame))?;
        let due = last_tick + Duration::from_millis(Tick::MS * 100 / u64::from(viewer.percent));
        tokio::select! {
            () = tokio::time::sleep_until(due), if viewer.is_playing => {
                last_tick = Instant::now();
                viewer.go(1);
                viewer.is_playing = viewer.tick < viewer.last;
            }
            event = keys.recv() => match event {
                Some(event::Event::Key(key)) if key.kind != KeyEventKind::Release && !viewer.press(key) => return Ok(()),
                Some(_) => {}
                None => return Ok(()),
            },
            () = stop.cancelled() => return Ok(()),
        }
    }
}

impl Viewer {
    fn new(title: String, events: Vec<(Tick, Arc<Event>)>, tick: Tick, last: Tick, percent: u32) -> Self {
        let places: std::collections::BTreeSet<Id> =
            events.iter().map(|(_, event)| event.place.clone()).collect();
        let last = events.last().map_or(last, |(tick, _)| last.max(*tick));
        let places = places.into_iter().collect();
        Self {
            title,
            events,
            places,
            place: None,
            tick,
            last,
            percent,
            is_playing: true,
            shows_reasons: false,
        }
    }

    fn go(&mut self, ticks: i64) {
        self.tick = Tick(self.tick.0.saturating_add_signed(ticks)).min(self.last);
    }

    fn shown(&self) -> impl DoubleEndedIterator<Item = &(Tick, Arc<Event>)> {
        self.events
            .iter()
            .filter(|(_, event)| self.place.is_none_or(|place| self.places[place] == event.place))
    }

    /// False to quit.
    fn press(&mut self, key: KeyEvent) -> bool {
        match key.code {
            KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => return false,
            KeyCode::Char('q') | KeyCode::Esc => return false,
            KeyCode::Char(' ') if self.tick == self.last => (self.tick, self.is_playing) = (Tick(0), true),
            KeyCode::Char(' ') => self.is_playing = !self.is_playing,
            KeyCode::Char('.') => {
                let next = self.shown().map(|(tick, _)| *tick).find(|tick| *tick > self.tick);
                (self.tick, self.is_playing) = (next.unwrap_or(self.last), false);
            }
            KeyCode::Char(',') => {
                let previous = self.shown().map(|(tick, _)| *tick).rfind(|tick| *tick < self.tick);
                (self.tick, self.is_playing) = (previous.unwrap_or_default(), false);
            }
            KeyCode::Right => self.go(10),
            KeyCode::Left => self.go(-10),
            KeyCode::PageDown => self.go(100),
            KeyCode::PageUp => self.go(-100),
            KeyCode::Home => self.tick = Tick(0),
            KeyCode::End => self.tick = self.last,
            KeyCode::Char('+' | '=') => {
                self.percent = SPEEDS.into_iter().find(|speed| *speed > self.percent).unwrap_or(self.percent)
            }
            KeyCode::Char('-') => {
                self.percent = SPEEDS.into_iter().rfind(|speed| *speed < self.percent).unwrap_or(self.percent)
            }
            KeyCode::Tab => {
                self.place =
                    Some(self.place.map_or(0, |place| place + 1)).filter(|place| *place < self.places.len())
            }
            KeyCode::Char('w') => self.shows_reasons = !self.shows_reasons,
            _ => {}
        }
        true
    }

    fn draw(&self, frame: &mut Frame<'_>) {
        let width = usize::from(frame.area().width);
        let keys: Vec<Line<'_>> =
            textwrap::wrap(KEYS, width.max(1)).into_iter().map(|keys| Line::from(keys).dim()).collect();
        let heights = [Constraint::Min(2), Constraint::Length(2 + keys.len() as u16)];
        let [top, bottom] = Layout::vertical(heights).areas(frame.area());
        let ruled =
            |title: String| Block::new().borders(Borders::TOP).title(format!("{} ", clean(&title)).bold());
        let place = self.place.map_or("every place", |place| &self.places[place]);
        frame.render_widget(
            Paragraph::new(self.story(top)).block(ruled(format!("{}, in {place}", self.title))),
            top,
        );
        let motion = match self.is_playing {
            _ if self.tick == self.last => "ended".into(),
            true => format!("playing at {}x", f64::from(self.percent) / 100.0),
            false => "paused".into(),
        };
        let lines: Vec<Line<'_>> = [self.timeline(width)].into_iter().chain(keys).collect();
        frame.render_widget(
            Paragraph::new(lines).block(ruled(format!("Tick {} of {}, {motion}", self.tick, self.last))),
            bottom,
        );
    }

    fn story(&self, area: Rect) -> Vec<Line<'_>> {
        let (height, digits) = (usize::from(area.height.saturating_sub(1)), self.last.to_string().len());
        let places = self
            .places
            .iter()
            .map(|place| place.chars().count())
            .max()
            .filter(|_| self.place.is_none() && self.places.len() > 1);
        let margin = digits + 1 + places.map_or(0, |widest| widest + 1);
        let wrapped = |text: &str| -> Vec<String> {
            textwrap::wrap(&clean(text), usize::from(area.width).saturating_sub(margin).max(10))
                .into_iter()
                .map(String::from)
                .collect()
        };
        let events = self.shown().rev().filter(|(tick, _)| *tick <= self.tick).flat_map(|(tick, event)| {
            let head = format!("{tick:>digits$} {}", places.map_or("", |_| &event.place), tick = tick.0);
            let heads = [head].into_iter().chain(std::iter::repeat(String::new()));
            let told = wrapped(&event.text)
                .into_iter()
                .map(|text| if *tick == self.tick { text.bold() } else { text.into() });
            let reason = Some(format!("{}: {}", event.source, event.reason))
                .filter(|_| self.shows_reasons && !event.reason.is_empty());
            let spans = told.chain(
                reason.into_iter().flat_map(|reason| wrapped(&reason)).map(|text| text.dim().italic()),
            );
            let lines: Vec<Line<'_>> = heads
                .zip(spans)
                .map(|(head, span): (_, Span<'_>)| Line::from(vec![format!("{head:margin$}").dim(), span]))
                .collect();
            lines.into_iter().rev()
        });
        let mut lines: Vec<Line<'_>> = events.take(height).collect();
        lines.reverse();
        lines
    }

    fn timeline(&self, width: usize) -> Line<'_> {
        let column =
            |tick: Tick| (u128::from(tick.0) * width as u128 / (u128::from(self.last.0) + 1)) as usize;
        let mut counts = vec![0; width + 1];
        self.shown().for_each(|(tick, _)| counts[column(*tick)] += 1);
        let (most, now) = (counts.iter().copied().max().unwrap_or(0).max(1), column(self.tick));
        let bars = counts[..width].iter().enumerate().map(|(index, count)| {
            let bar = BARS[count * (BARS.len() - 1) / most].to_string();
            match index.cmp(&now) {
                std::cmp::Ordering::Less => bar.cyan(),
                std::cmp::Ordering::Equal => "┃".bold(),
                std::cmp::Ordering::Greater => bar.dim(),
            }
        });
        bars.collect()
    }
}
