//! Directing on a whole screen: moods and offers above, the story below, and a line to type on.

use std::collections::VecDeque;

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph};
use troupe_model::text::clean;
use tui_input::backend::crossterm::EventHandler;

use super::link::Link;
use super::panel::{HELP, LogLine, Panel};
use crate::player::Input;
use crate::screen::Screen;

const MAX_LOG_LINES: usize = 500;
const HEAD_WIDTH: usize = 10;
const GAUGE_WIDTH: usize = 21;

struct Console {
    panel: Panel,
    log: VecDeque<LogLine>,
    input: tui_input::Input,
    /// What was typed before, and how far back the arrow keys have gone.
    history: VecDeque<String>,
    recalled: usize,
}

pub async fn run(mut link: Link, panel: Panel) -> anyhow::Result<()> {
    let (mut screen, mut keys) = Screen::open()?;
    let log = [LogLine::Info(HELP.into())].into();
    let mut console =
        Console { panel, log, input: Default::default(), history: VecDeque::new(), recalled: 0 };
    loop {
        screen.0.draw(|frame| console.draw(frame))?;
        let logged = tokio::select! {
            heard = link.heard.recv() => console.panel.hear(heard)?,
            event = keys.recv() => match event {
                Some(Event::Key(key)) if key.kind != KeyEventKind::Release => match console.press(key) {
                    Some(Input::Line(typed)) => console.panel.read(&typed).map_or_else(Some, |direction| {
                        let unsent = link.directions.try_send(direction).err();
                        unsent.map(|_| LogLine::Error("Too many directions are waiting for the bridge.".into()))
                    }),
                    Some(Input::TooLong) => Some(LogLine::Error("That line is too long.".into())),
                    Some(Input::Quit | Input::Failed(_)) => return Ok(()),
                    None => None,
                },
                Some(_) => None,
                None => return Ok(()),
            },
        };
        console.log.extend(logged);
        console.log.drain(..console.log.len().saturating_sub(MAX_LOG_LINES));
    }
}

impl Console {
    fn press(&mut self, key: KeyEvent) -> Option<Input> {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) => return Some(Input::Quit),
            (KeyCode::Char('d'), true) if self.input.value().is_empty() => return Some(Input::Quit),
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                let typed = self.input.value_and_reset();
                self.history.truncate(MAX_LOG_LINES);
                self.history.push_front(self.panel.offered(&typed).unwrap_or(typed.clone()));
                self.recalled = 0;
                return Input::of(&typed);
            }
            (KeyCode::Up, _) => self.recall((self.recalled + 1).min(self.history.len())),
            (KeyCode::Down, _) => self.recall(self.recalled.saturating_sub(1)),
            _ => drop(self.input.handle_event(&Event::Key(key))),
        }
        None
    }

    fn recall(&mut self, back: usize) {
        self.recalled = back;
        self.input =
            back.checked_sub(1).and_then(|index| self.history.get(index)).cloned().unwrap_or_default().into();
    }

    fn draw(&self, frame: &mut Frame<'_>) {
        let width = usize::from(frame.area().width);
        let mind = self.mind(width);
        let heights = [Constraint::Max(mind.len() as u16 + 1), Constraint::Min(3), Constraint::Length(2)];
        let [top, middle, bottom] = Layout::vertical(heights).areas(frame.area());
        let autonomy = self.panel.offers.as_ref().map_or("no host yet", |offers| offers.autonomy.name());
        let state = if self.panel.is_linked { autonomy } else { "reconnecting" };
        let ruled = |title: String| Block::new().borders(Borders::TOP).title(title.bold());
        frame
            .render_widget(Paragraph::new(mind).block(ruled(format!("{} ({state}) ", self.panel.name))), top);
        frame.render_widget(Paragraph::new(self.story(width, middle)).block(ruled("Story ".into())), middle);
        let scroll = self.input.visual_scroll(width.saturating_sub(3));
        let meaning = self
            .panel
            .offered(self.input.value())
            .map_or(String::new(), |direction| format!("  ({direction})"));
        let prompt = Line::from(vec!["> ".bold(), self.input.value().into(), meaning.dim()]);
        frame.render_widget(
            Paragraph::new(prompt).scroll((0, scroll as u16)).block(ruled(String::new())),
            bottom,
        );
        frame.set_cursor_position((
            (self.input.visual_cursor().saturating_sub(scroll) + 2) as u16,
            bottom.y + 1,
        ));
    }

    fn mind(&self, width: usize) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        for (name, value, lowest) in self.panel.felt() {
            let at = (value.clamp(lowest, 100) - lowest) as usize * (GAUGE_WIDTH - 1)
                / (100 - lowest).max(1) as usize;
            let gauge = [
                "─".repeat(at).dim(),
                "●".cyan(),
                "─".repeat(GAUGE_WIDTH - 1 - at).dim(),
                format!(" {value:>4}").into(),
            ];
            lines.push(Line::from_iter([head(&clean(name))].into_iter().chain(gauge)));
        }
        for (title, row) in self.panel.numbered() {
            let offers = row.iter().map(|(number, offer)| {
                vec![format!("{number} ").yellow(), format!("{}  ", clean(&offer.label)).into()]
            });
            lines.extend(flowed(title, offers, width));
        }
        for (title, text) in self.panel.standing() {
            lines.extend(flowed(
                title,
                text.split_inclusive(' ').map(|word| vec![word.to_string().into()]),
                width,
            ));
        }
        lines
    }

    /// The last lines that fit.
    fn story(&self, width: usize, area: Rect) -> Vec<Line<'static>> {
        let options = textwrap::Options::new(width.max(4)).subsequent_indent("  ");
        let lines = self.log.iter().rev().flat_map(|logged| {
            let (text, dress): (String, fn(String) -> Span<'static>) = match logged {
                LogLine::Story(text) => (text.clone(), Span::from),
                LogLine::Accepted(text) => (format!("> {text}"), Stylize::green),
                LogLine::Error(text) => (format!("> {text}"), Stylize::red),
                LogLine::Info(text) => (text.clone(), Stylize::dim),
            };
            textwrap::wrap(&text, &options)
                .into_iter()
                .rev()
                .map(|line| Line::from(dress(line.into())))
                .collect::<Vec<_>>()
        });
        let mut lines: Vec<Line<'_>> = lines.take(area.height.saturating_sub(1).into()).collect();
        lines.reverse();
        lines
    }
}

fn head(title: &str) -> Span<'static> {
    format!("{title:<0$} ", HEAD_WIDTH - 1).bold()
}

/// Items after a heading, on as many lines as they need. None is split.
fn flowed(title: &str, items: impl Iterator<Item = Vec<Span<'static>>>, width: usize) -> Vec<Line<'static>> {
    let (mut lines, mut line) = (Vec::new(), Line::from(head(title)));
    for item in items {
        if line.spans.len() > 1 && line.width() + item.iter().map(Span::width).sum::<usize>() > width {
            lines.push(std::mem::replace(&mut line, Line::from(head(""))));
        }
        line.extend(item);
    }
    lines.push(line);
    lines
}
