use futures_util::StreamExt;
use tephra_client::{AppendCondition, AsyncClient, Event, Position, Query, QueryItem, Tag, Tags};

use crate::{Condition, NewEvent, Outcome, Peer, Reader, Work};

pub async fn connect(address: &str) -> Outcome<AsyncClient> {
    Ok(AsyncClient::connect(address).await?)
}

fn tagged(tag: &str) -> Outcome<Query> {
    let tags = Tags::new([Tag::new(tag)?])?;
    Ok(Query::item(QueryItem::with_tags(tags)))
}

impl Peer for AsyncClient {
    fn append(&'static self, events: &[NewEvent], condition: Option<Condition>) -> Outcome<Work> {
        let events = events
            .iter()
            .map(|event| Event::new(event.kind, [event.tag], event.data))
            .collect::<Result<Vec<_>, _>>()?;
        let condition = match condition {
            Some(Condition { tag, after, .. }) => {
                Some(AppendCondition::new(tagged(tag)?).after(Position::new(after)))
            }
            None => None,
        };
        Ok(Box::pin(async move {
            let stored = AsyncClient::append(self, events, condition).await?;
            Ok(stored.last.get())
        }))
    }

    fn read(&'static self, tag: Option<&str>, reader: Reader) -> Outcome<Work> {
        let query = tag.map_or(Ok(Query::all()), tagged)?;
        Ok(Box::pin(async move {
            let mut events = AsyncClient::read(self, query, Position::ZERO, None).await;
            while let Some(found) = events.next().await.transpose()? {
                reader.take(found.position().get(), found.event().payload());
            }
            Ok(0)
        }))
    }
}
