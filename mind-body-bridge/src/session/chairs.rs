//! The characters that a renderer has taken. Each is a director's link of its own.

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tonic::{Code, Status};
use troupe_model::protocol::{BridgeToDirector, DirectorToBridge, LinkId};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Autonomy, Id, Trace};

use super::{Aside, Session};
use crate::link::{LinkReceiver, PERSON_BACKLOG};
use crate::relay::Input;

const MAX_CHAIRS: usize = 64;

pub(super) struct Chair {
    link: LinkId,
    /// It ends with the link.
    task: JoinHandle<()>,
}

impl Chair {
    pub fn link(&self) -> LinkId {
        self.link
    }
}

impl Session<'_> {
    fn chair(&mut self, character: &Id) -> Result<LinkId, String> {
        self.chairs.retain(|_, chair| !chair.task.is_finished());
        self.chairs.get(character).map(Chair::link).ok_or_else(|| format!("Take \"{character}\" first."))
    }

    pub(super) async fn take(
        &mut self,
        number: u32,
        character: Id,
        autonomy: Option<Autonomy>,
    ) -> Result<Option<Result<(), String>>, Status> {
        if let Ok(link) = self.chair(&character) {
            self.relay.send(Input::Director(link, vec![DirectorToBridge::Hold(autonomy)])).await;
            return Ok(Some(Ok(())));
        } else if self.chairs.len() >= MAX_CHAIRS {
            return Ok(Some(Err(format!("At most {MAX_CHAIRS} characters may be taken at once."))));
        }
        let (link, feed) = self.relay.open(PERSON_BACKLOG, Input::DirectorUp).await?;
        // Each has a name of its own, since their numbers may reach the world out of order.
        let director =
            format!("{}/{}", self.hello.session, &character[..character.floor_char_boundary(100)]).into();
        let hello = DirectorToBridge::Hello { director, character: character.clone() };
        self.relay.send(Input::Director(link, vec![hello, DirectorToBridge::Hold(autonomy)])).await;
        let task = tokio::spawn(pass_on(feed, number, character.clone(), self.asides.clone()));
        self.chairs.insert(character, Chair { link, task });
        Ok(None)
    }

    pub(super) async fn release(&mut self, character: &Id) -> Result<(), String> {
        let link = self.chair(character)?;
        self.chairs.remove(character);
        // What it has been sent is still answered.
        self.relay.send(Input::Director(link, vec![DirectorToBridge::Hold(None)])).await;
        self.relay.send(Input::Closed(link, None)).await;
        Ok(())
    }

    pub(super) async fn direct(&mut self, number: u32, character: &Id, text: String) -> Result<(), String> {
        let direction = DirectorToBridge::Direct { number: number.into(), text, trace: Trace::default() };
        let link = self.chair(character)?;
        self.relay.send(Input::Director(link, vec![direction])).await;
        Ok(())
    }
}

async fn pass_on(
    mut feed: LinkReceiver<BridgeToDirector>,
    taking: u32,
    character: Id,
    asides: mpsc::Sender<Aside>,
) {
    let (mut taking, small) = (Some(taking), |number: u64| number.try_into().unwrap_or(u32::MAX));
    loop {
        let messages = match (feed.next().await, taking) {
            (Ok(Some(messages)), _) => messages,
            (Ok(None), _) => return,
            (Err(why), Some(number)) if why.code() == Code::InvalidArgument => {
                return drop(
                    asides
                        .send(Ok(BridgeToRenderer::Answer { number, refusal: Some(why.message().into()) }))
                        .await,
                );
            }
            (Err(why), _) => return drop(asides.send(Err(why)).await),
        };
        for message in messages {
            let aside = match message {
                BridgeToDirector::Welcome { .. } => {
                    taking.take().map(|number| BridgeToRenderer::Answer { number, refusal: None })
                }
                BridgeToDirector::Answer { number, refusal } => {
                    Some(BridgeToRenderer::Answer { number: small(number), refusal })
                }
                BridgeToDirector::GaveUp { number, reason } => {
                    Some(BridgeToRenderer::GaveUp { number: small(number), reason })
                }
                BridgeToDirector::Offers(offers) => {
                    Some(BridgeToRenderer::Offers { character: character.clone(), offers })
                }
                // A renderer has the story already.
                BridgeToDirector::Story { .. } => None,
            };
            if let Some(aside) = aside {
                let _ = asides.send(Ok(aside)).await;
            }
        }
    }
}
