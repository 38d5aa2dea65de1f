//! Choices on a player's link and on a renderer's, through the real services.

use serde_json::json;
use tokio_stream::StreamExt;
use troupe_proto::v1;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;

use crate::harness::{Folder, Player, Troupe, World, assert_has, soon};
use crate::renderers::Renderer;

#[tokio::test]
async fn a_players_link_lists_choices_and_a_resent_choice_is_done_once() {
    let folder = Folder::new();
    let world = World::start(&folder, &["pyramid"]);
    let mut ada = Player::join(&world.address, "ada", None).await.unwrap();
    let is_open =
        |choices: Vec<troupe_model::choice::Choice>| choices.iter().any(|one| one.id == "go(south)");
    assert!(!is_open(ada.choose(&[(1, "push(eye)"), (1, "push(eye)"), (2, "go(south)")]).await.unwrap()));
    assert_has(&ada.texts.join("\n"), "\"go(south)\" is not a choice now. You could choose go(west).");
    assert!(is_open(ada.choose(&[(3, "push(eye)")]).await.unwrap()));
}

#[test]
fn a_renderers_player_gets_a_long_list_in_parts_and_fills_a_blank() {
    let folder = Folder::new();
    let peas: String = (0..150).map(|n| format!("thing.pea{n}.in = 'hall'\n")).collect();
    std::fs::create_dir(folder.path("hall")).unwrap();
    folder.write("hall/world.toml", &format!("place.hall = {{}}\ncast.nan = {{}}\n{peas}"));
    let troupe = Troupe::start_as(&folder, folder.command(Troupe::ARGS).arg("hall"));
    let mut page = Renderer::greet(&troupe, json!({ "view": "player", "maxMessageBytes": 16_384 }));
    page.request(1, json!({ "listChoices": { "player": "ada" } }));
    assert_has(page.next("answer")["refusal"].as_str().unwrap(), "Join first");
    page.request(2, json!({ "join": { "player": "Ada" } }));
    assert_eq!(page.next("answer")["ok"], true);

    page.request(3, json!({ "listChoices": { "player": "Ada" } }));
    let messages = std::iter::repeat_with(|| page.any()).take_while(|message| message["answer"].is_null());
    let parts = Vec::from_iter(messages.filter_map(|message| message.get("choices").cloned()));
    assert!(parts.len() > 1 && parts.iter().all(|part| part["number"] == 3 && part["player"] == "ada"));
    let all = Vec::from_iter(parts.iter().flat_map(|part| part["choices"].as_array().unwrap()));
    assert!(
        all.contains(
            &&json!({ "id": "take(pea149)", "label": "take the pea149", "kind": "do", "blanks": [] })
        )
    );
    assert!(all.iter().any(|one| one["id"] == "say(Words, nan)" && one["blanks"] == json!(["Words"])));

    page.request(
        4,
        json!({ "choose": { "player": "ada", "id": "say(Words, nan)", "fill": ["After you."] } }),
    );
    assert_eq!(page.next("answer")["ok"], true);
    assert_has(&page.heard, r#"You say to Nan, \"After you.\""#);
    page.request(5, json!({ "choose": { "player": "ada", "id": "drop(pea1)" } }));
    assert_has(page.next("answer")["refusal"].as_str().unwrap(), "is not a choice now");
}

#[tokio::test]
async fn a_renderer_chooses_over_grpc_too() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let mut client = BridgeServiceClient::connect(format!("http://{}", troupe.roster.bridge)).await.unwrap();
    let messages = [
        json!({ "hello": { "protocol": 1 } }),
        json!({ "request": { "number": 1, "join": { "player": "ada" } } }),
        json!({ "request": { "number": 2, "choose": { "player": "ada", "id": "go(west)" } } }),
        json!({ "request": { "number": 3, "listChoices": { "player": "ada" } } }),
    ];
    let messages = messages.map(|message| serde_json::from_value(message).unwrap()).into();
    let requests = tokio_stream::iter([v1::RenderRequest { messages }]).chain(tokio_stream::pending());
    let mut replies = client.render(requests).await.unwrap().into_inner();
    let list = loop {
        let batch = soon("the choices", replies.message()).await.unwrap().unwrap().messages;
        let mut lists = batch.into_iter().filter_map(|message| match message.kind {
            Some(v1::bridge_to_renderer::Kind::Choices(list)) => Some(list),
            _ => None,
        });
        if let Some(list) = lists.next() {
            break list;
        }
    };
    assert!(list.number == 3 && list.choices.iter().any(|one| one.id == "go(east)" && one.kind == "do"));
}
