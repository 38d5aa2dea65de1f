//! Takes one renderer through the probes, and judges what it sends back.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};
use troupe_model::render::{BridgeToRenderer, Hello, RendererToBridge, Report};
use troupe_proto::render;

use super::script::{Probe, Script};
use super::{Rule, Verdict};
use crate::connection::{Socket, greet};
use crate::websocket::JsonSocket;

const LATE: Duration = Duration::from_secs(2);
const ATTEMPT: Duration = Duration::from_secs(10);
const MOST_PROGRESS: Duration = Duration::from_secs(60);
const RETURN: Duration = Duration::from_secs(10);

/// How long it listens on after a performance, for what should not come.
const ECHO: Duration = Duration::from_millis(500);

/// A `finished` this soon after a cancel may have crossed with it.
const CROSSING: Duration = Duration::from_secs(1);

const WATCHER: &str = "it drives nobody";
const GONE: &str = "the renderer had gone";

/// What may yet be said of a performance.
enum Owed {
    Finish,
    /// A `finished` from then on breaks the rule.
    Silence(Rule, Instant),
}

pub(super) struct Trial {
    sockets: mpsc::Receiver<JsonSocket>,
    verdicts: BTreeMap<Rule, Verdict>,
    performances: BTreeMap<String, Owed>,
}

struct Link {
    socket: JsonSocket,
    hello: Hello,
    last_number: u32,
}

/// The link has ended.
struct Lost;

impl Trial {
    pub fn new(sockets: mpsc::Receiver<JsonSocket>) -> Self {
        Self { sockets, verdicts: BTreeMap::new(), performances: BTreeMap::new() }
    }

    pub fn verdict(&self, rule: Rule) -> Verdict {
        self.verdicts.get(&rule).cloned().unwrap_or(Verdict::Untried(GONE))
    }

    pub fn has_begun(&self) -> bool {
        !self.verdicts.is_empty()
    }

    pub async fn run(&mut self) -> Option<()> {
        let socket = self.sockets.recv().await?;
        let mut link = self.admit(socket).await?;
        for probe in Script(&link.hello).probes() {
            // Nothing else about finishing can be told from one that never does.
            if probe.perform.drive && matches!(self.verdict(Rule::Finishes), Verdict::Broken(_)) {
                self.judge(probe.rule, Verdict::Untried("it finishes nothing"));
                continue;
            }
            match self.try_probe(&mut link, &probe).await {
                Ok(verdict) => self.judge(probe.rule, verdict),
                Err(Lost) => {
                    self.judge(probe.rule, Verdict::Broken("it hung up".into()));
                    link = self.await_return().await?;
                }
            }
        }
        self.judge(
            Rule::Once,
            Verdict::Untried(if link.hello.drives.is_empty() { WATCHER } else { "it finishes nothing" }),
        );
        link.socket.close(Some(tonic::Status::unavailable("the bridge is restarting"))).await;
        self.verdicts.insert(Rule::Reconnects, Verdict::Broken("it did not come back".into()));
        self.await_return().await?;
        self.verdicts.insert(Rule::Reconnects, Verdict::Kept);
        Some(())
    }

    /// The first breach of a rule stands.
    fn judge(&mut self, rule: Rule, verdict: Verdict) {
        match (self.verdicts.get(&rule), &verdict) {
            (Some(Verdict::Broken(_)), _) | (Some(Verdict::Kept), Verdict::Untried(_)) => {}
            _ => drop(self.verdicts.insert(rule, verdict)),
        }
    }

    async fn await_return(&mut self) -> Option<Link> {
        let socket = timeout(RETURN, self.sockets.recv()).await.ok()??;
        self.admit(socket).await
    }

    async fn admit(&mut self, mut socket: JsonSocket) -> Option<Link> {
        let hello = match greet(&mut socket).await {
            Ok(Some((hello, _))) => hello,
            failed => {
                let why = failed.as_ref().err().map_or("it hung up without a word", |why| why.message());
                self.judge(Rule::Hello, Verdict::Broken(why.into()));
                socket.close(failed.err()).await;
                return None;
            }
        };
        self.judge(Rule::Hello, Verdict::Kept);
        self.judge(Rule::WellFormed, Verdict::Kept);
        let mut link = Link { socket, hello, last_number: 0 };
        // If it has gone, the next probe finds out.
        let _ = link.send(Script(&link.hello).opening()).await;
        Some(link)
    }

    async fn try_probe(&mut self, link: &mut Link, probe: &Probe) -> Result<Verdict, Lost> {
        let Probe { rule, perform, .. } = probe;
        let (id, began) = (&perform.id, Instant::now());
        let ends = began + Duration::from_millis(perform.duration_ms.into());
        link.send(probe.messages.clone()).await?;
        let owed = match (perform.drive, probe.is_cancelled) {
            (false, _) => Owed::Silence(Rule::Watching, began),
            (true, true) => Owed::Silence(Rule::Cancel, began + CROSSING),
            (true, false) => Owed::Finish,
        };
        let is_owed = matches!(owed, Owed::Finish);
        self.performances.insert(id.clone(), owed);
        if probe.is_cancelled {
            let cancel = BridgeToRenderer::Cancel { id: id.clone(), reason: "interrupted" };
            link.send(Script(&link.hello).write(&cancel)).await?;
        }

        let mut deadline = match (is_owed, perform.attempt) {
            (false, _) => ends + ECHO,
            (true, true) => began + ATTEMPT,
            (true, false) => ends + LATE,
        };
        let mut verdict = match (is_owed, rule) {
            (true, _) => None,
            (false, Rule::Watching | Rule::Unknown | Rule::Snapshot) => Some(Verdict::Kept),
            (false, _) => Some(if perform.drive { Verdict::Kept } else { Verdict::Untried(WATCHER) }),
        };
        while let Ok(report) = timeout_at(deadline, self.hear(link)).await {
            match report? {
                Report::Progress { id: told } if told == *id && verdict.is_none() => {
                    deadline = deadline.max(Instant::now() + LATE).min(ends + MOST_PROGRESS);
                }
                Report::Finished { id: told, .. } => {
                    let is_misread = !self.performances.contains_key(&told);
                    self.finish(&told);
                    if verdict.is_none() && (told == *id || is_misread) {
                        (verdict, deadline) = (Some(Verdict::Kept), Instant::now() + ECHO);
                    }
                }
                _ => {}
            }
        }
        let waited = deadline.duration_since(began).as_secs_f32();
        Ok(verdict
            .unwrap_or_else(|| Verdict::Broken(format!("no `finished` for \"{id}\" came in {waited:.1} s"))))
    }

    fn finish(&mut self, id: &str) {
        let (rule, verdict) = match self.performances.get_mut(id) {
            Some(owed @ Owed::Finish) => {
                *owed = Owed::Silence(Rule::Once, Instant::now());
                (Rule::Once, Verdict::Kept)
            }
            Some(&mut Owed::Silence(_, from)) if Instant::now() < from => return,
            Some(&mut Owed::Silence(rule, _)) => {
                let again = if rule == Rule::Once { " again" } else { "" };
                (rule, Verdict::Broken(format!("it sent `finished` for \"{id}\"{again}")))
            }
            None => (
                Rule::Ids,
                Verdict::Broken(format!("it sent `finished` for \"{id}\", which is no performance's id")),
            ),
        };
        self.judge(rule, verdict);
    }

    /// The next report. Requests are granted on the way.
    async fn hear(&mut self, link: &mut Link) -> Result<Report, Lost> {
        loop {
            let incoming = link.socket.receive().await.ok().flatten().ok_or(Lost)?;
            let fault = match incoming
                .and_then(|message| render::read(message).map_err(|why| why.to_string()))
            {
                Ok(RendererToBridge::Report(report)) => return Ok(report),
                Ok(RendererToBridge::Hello(_)) => "it sent a second hello".into(),
                Ok(RendererToBridge::Request { number, .. }) if number <= link.last_number => {
                    format!("request {number} should be numbered above {}", link.last_number)
                }
                Ok(RendererToBridge::Request { number, .. }) => {
                    link.last_number = number;
                    link.send(Script(&link.hello).write(&BridgeToRenderer::Answer { number, refusal: None }))
                        .await?;
                    continue;
                }
                Err(why) => why,
            };
            self.judge(Rule::WellFormed, Verdict::Broken(fault));
        }
    }
}

impl Link {
    async fn send(&mut self, messages: Vec<Value>) -> Result<(), Lost> {
        for message in messages {
            timeout(RETURN, self.socket.send_text(message.to_string()))
                .await
                .ok()
                .and_then(Result::ok)
                .ok_or(Lost)?;
        }
        Ok(())
    }
}
