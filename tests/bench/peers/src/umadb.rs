use umadb_client::{AsyncUmaDbClient, UmaDbClient};
use umadb_dcb::{DcbAppendCondition, DcbEvent, DcbEventStoreAsync, DcbQuery, DcbQueryItem};

use crate::{Condition, NewEvent, Outcome, Peer, Reader, Work};

pub async fn connect(address: &str) -> Outcome<AsyncUmaDbClient> {
    let client = UmaDbClient::new(format!("http://{address}"));
    Ok(client.connect_async().await?)
}

fn tagged(tag: &str) -> DcbQuery {
    DcbQuery::new().item(DcbQueryItem::new().tags([tag]))
}

impl Peer for AsyncUmaDbClient {
    fn append(&'static self, events: &[NewEvent], condition: Option<Condition>) -> Outcome<Work> {
        let convert = |event: &NewEvent| {
            let typed = DcbEvent::new().event_type(event.kind);
            typed.tags([event.tag]).data(event.data)
        };
        let events = events.iter().map(convert).collect();
        let condition = condition.map(|Condition { tag, after, .. }| {
            DcbAppendCondition::new(tagged(tag)).after(Some(after))
        });
        Ok(Box::pin(async move {
            Ok(DcbEventStoreAsync::append(self, events, condition, None).await?)
        }))
    }

    fn read(&'static self, tag: Option<&str>, reader: Reader) -> Outcome<Work> {
        let query = tag.map(tagged);
        Ok(Box::pin(async move {
            let mut response = DcbEventStoreAsync::read(self, query, None, false, None).await?;
            loop {
                let batch = response.next_batch().await?;
                if batch.is_empty() {
                    return Ok(0);
                }
                for found in batch {
                    reader.take(found.position, &found.event.data);
                }
            }
        }))
    }
}
