//! Directing in plain lines, for a pipe or a screen reader.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{anyhow, bail};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use troupe_model::text::{MAX_LINE_BYTES, clean};

use super::link::Link;
use super::panel::{LogLine, Panel};
use crate::failure::Failed;
use crate::player::{Input, read_plain};

/// After the last answer, the character gets this long to be seen following it.
const LINGER: Duration = Duration::from_millis(1500);

/// Moods drift all the time, so they are printed again only when one has moved this far.
const NOTICEABLE: i32 = 10;

#[derive(Default)]
struct Printed {
    moods: Vec<(String, i32)>,
    rows: Vec<(&'static str, String)>,
}

impl Printed {
    fn update(&mut self, panel: &Panel, out: &mut impl Write) -> io::Result<()> {
        let Some(offers) = &panel.offers else { return Ok(()) };
        let moods: Vec<(String, i32)> =
            panel.felt().into_iter().map(|(name, value, _)| (clean(name), value)).collect();
        if moods.len() != self.moods.len()
            || moods.iter().zip(&self.moods).any(|(now, then)| (now.1 - then.1).abs() >= NOTICEABLE)
        {
            let each: Vec<String> = moods.iter().map(|(name, value)| format!("{name} {value}")).collect();
            writeln!(out, "Mood: {}", each.join(", "))?;
            self.moods = moods;
        }
        let numbered = panel.numbered().map(|(head, row)| {
            let each = row.iter().map(|(number, offer)| format!("[{number}] {}", clean(&offer.direction)));
            (head, each.collect::<Vec<_>>().join(", "))
        });
        let rows =
            [("Autonomy", offers.autonomy.name().into())].into_iter().chain(numbered).chain(panel.standing());
        let rows: Vec<(&str, String)> = rows.collect();
        let is_first = self.rows.is_empty();
        for (head, text) in rows.iter().filter(|row| !self.rows.contains(row)) {
            if !text.is_empty() {
                writeln!(out, "{head}: {text}")?;
            } else if !is_first {
                writeln!(out, "{head}: nothing")?;
            }
        }
        self.rows = rows;
        Ok(())
    }
}

pub async fn run(mut link: Link, mut panel: Panel) -> anyhow::Result<()> {
    let (inputs, mut input) = mpsc::channel(1);
    // A plain thread, because it can block for ever.
    std::thread::Builder::new()
        .name("director-input".into())
        .spawn(move || read_plain(io::stdin().lock(), &inputs))?;
    let (mut printed, mut is_reading, mut leave_at) = (Printed::default(), true, None);
    // An offer's number means nothing until the offers have come, but a character with no host has none.
    let offers_due = Instant::now() + LINGER;
    writeln!(io::stdout(), "Directing {}. Type \"help\" for the directions.", panel.name)?;
    loop {
        let may_read =
            is_reading && panel.is_answered() && (panel.offers.is_some() || offers_due <= Instant::now());
        if !is_reading && panel.is_answered() {
            leave_at.get_or_insert(Instant::now() + LINGER);
        }
        let logged = tokio::select! {
            heard = link.heard.recv() => panel.hear(heard)?,
            () = sleep_until(offers_due), if Instant::now() < offers_due => None,
            () = sleep_until(leave_at.unwrap_or(offers_due)), if leave_at.is_some() => break,
            input = input.recv(), if may_read => match input {
                Some(Input::Line(typed)) if typed.trim_start().starts_with('#') => None,
                Some(Input::Line(typed)) => match panel.read(&typed) {
                    Ok(direction) => link.directions.send(direction).await.ok().and(None),
                    Err(logged) => {
                        panel.refusals += usize::from(matches!(logged, LogLine::Error(_)));
                        Some(logged)
                    }
                },
                Some(Input::TooLong) => {
                    panel.refusals += 1;
                    Some(LogLine::Error(format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes.")))
                }
                Some(Input::Failed(why)) => bail!("cannot read standard input: {why}"),
                Some(Input::Quit) => break,
                None => {
                    is_reading = false;
                    None
                }
            },
        };
        let mut out = io::stdout().lock();
        match logged {
            Some(LogLine::Accepted(text) | LogLine::Error(text)) => writeln!(out, "> {text}")?,
            Some(LogLine::Story(text) | LogLine::Info(text)) => writeln!(out, "{text}")?,
            None => printed.update(&panel, &mut out)?,
        }
    }
    match panel.refusals {
        count @ 1.. if !io::stdin().is_terminal() => {
            Err(Failed(anyhow!("{count} of the directions could not be followed")).into())
        }
        _ => Ok(()),
    }
}
