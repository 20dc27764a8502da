//! Quipu through the stubs that tonic generates, with its default settings.

use tonic::transport::Channel;

use crate::{Condition, NewEvent, Outcome, Peer, Reader, Work};
use v1::event_store_client::EventStoreClient;
use v1::stream_append::Expectation;

#[allow(dead_code, clippy::all)]
mod v1 {
    tonic::include_proto!("quipu.v1");
}

type Stub = EventStoreClient<Channel>;

pub async fn connect(address: &str) -> Outcome<Stub> {
    Ok(Stub::connect(format!("http://{address}")).await?)
}

impl Peer for Stub {
    fn append(&'static self, events: &[NewEvent], condition: Option<Condition>) -> Outcome<Work> {
        let Condition { tag, version, .. } = condition.ok_or("tonic does not fill")?;
        let convert = |event: &NewEvent| v1::NewEvent {
            r#type: event.kind.into(),
            data: event.data.into(),
            ..Default::default()
        };
        let request = v1::AppendRequest {
            streams: vec![v1::StreamAppend {
                stream: tag.into(),
                expectation: Some(Expectation::ExpectedVersion(version)),
                events: events.iter().map(convert).collect(),
            }],
            ..Default::default()
        };
        Ok(Box::pin(async move {
            let response = Stub::append(&mut self.clone(), request).await?;
            Ok(response.into_inner().last_position)
        }))
    }

    fn read(&'static self, _: Option<&str>, _: Reader) -> Outcome<Work> {
        Err("tonic only appends".into())
    }
}
