//! Directors and renderers, linked straight to a simulation's bridge.

use troupe_body::RendererInput;
use troupe_model::Trace;
use troupe_model::protocol::{BridgeToDirector, CloseReason, DirectorToBridge, LinkId};
use troupe_model::render::{BridgeToRenderer, Hello, RendererToBridge, Report, Request};

use super::Sim;

impl Sim {
    /// Links a director to a character.
    pub fn direct(&mut self, director: &str, character: &str) -> LinkId {
        let link = self.new_link();
        self.tell_bridge(
            link,
            DirectorToBridge::Hello { director: director.into(), character: character.into() },
        );
        link
    }

    pub fn direction_request(&mut self, director: LinkId, number: u64, text: &str) {
        self.tell_bridge(
            director,
            DirectorToBridge::Direct { number, text: text.into(), trace: Trace::default() },
        );
    }

    /// What a director has been sent since the last call.
    pub fn heard(&mut self, director: LinkId) -> Vec<Result<BridgeToDirector, CloseReason>> {
        self.directors.remove(&director).unwrap_or_default()
    }

    pub fn tell_bridge(&mut self, director: LinkId, message: DirectorToBridge) {
        if let Err(why) = self.bridge.core.hear_director(director, message) {
            self.bridge.core.lose(director, self.now_ms);
            self.directors.entry(director).or_default().push(Err(why));
        }
    }

    /// Links a renderer.
    pub fn render(&mut self, hello: Hello) -> LinkId {
        let link = self.new_link();
        self.send_as_renderer(link, RendererToBridge::Hello(hello));
        link
    }

    pub fn report(&mut self, renderer: LinkId, report: Report) {
        self.send_as_renderer(renderer, RendererToBridge::Report(report));
    }

    pub fn request(&mut self, renderer: LinkId, number: u32, request: Request) {
        self.send_as_renderer(renderer, RendererToBridge::Request { number, request });
    }

    fn send_as_renderer(&mut self, renderer: LinkId, message: RendererToBridge) {
        self.bridge.core.hear_renderer(renderer, RendererInput::Message(message), self.now_ms);
    }

    /// What a renderer has been sent since the last call.
    pub fn shown(&mut self, renderer: LinkId) -> Vec<Result<BridgeToRenderer, CloseReason>> {
        self.renderers.remove(&renderer).unwrap_or_default()
    }

    /// Ends a director's or a renderer's link.
    pub fn hang_up(&mut self, link: LinkId) {
        self.bridge.core.lose(link, self.now_ms);
    }

    /// Real time's clock.
    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }
}
