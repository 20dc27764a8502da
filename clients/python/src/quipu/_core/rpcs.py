"""The API's methods."""

from quipu._core.connection import Rpc
from quipu.v1 import (
    admin_pb2,
    append_pb2,
    event_store_pb2,
    groups_pb2,
    privacy_pb2,
    schemas_pb2,
    snapshot_pb2,
)
from quipu.v1.admin_pb2_grpc import AdminStub
from quipu.v1.event_store_pb2_grpc import EventStoreStub
from quipu.v1.groups_pb2_grpc import GroupsStub
from quipu.v1.privacy_pb2_grpc import PrivacyStub
from quipu.v1.schemas_pb2_grpc import SchemasStub

APPEND = Rpc(EventStoreStub, "Append", append_pb2.AppendResponse)
APPEND_BATCH = Rpc(EventStoreStub, "AppendBatch", event_store_pb2.AppendBatchResponse)
READ = Rpc(EventStoreStub, "Read", event_store_pb2.ReadResponse)
SUBSCRIBE = Rpc(EventStoreStub, "Subscribe", event_store_pb2.SubscribeResponse)
LIST_STREAMS = Rpc(EventStoreStub, "ListStreams", event_store_pb2.ListStreamsResponse)
SAVE_SNAPSHOT = Rpc(EventStoreStub, "SaveSnapshot", snapshot_pb2.SaveSnapshotResponse)
DROP_SNAPSHOTS = Rpc(EventStoreStub, "DropSnapshots", snapshot_pb2.DropSnapshotsResponse)

CONSUME = Rpc(GroupsStub, "Consume", groups_pb2.ConsumeResponse)
LIST_GROUPS = Rpc(GroupsStub, "ListGroups", groups_pb2.ListGroupsResponse)
RESET_GROUP = Rpc(GroupsStub, "ResetGroup", groups_pb2.ResetGroupResponse)
RELEASE_PARKED = Rpc(GroupsStub, "ReleaseParked", groups_pb2.ReleaseParkedResponse)
DELETE_GROUP = Rpc(GroupsStub, "DeleteGroup", groups_pb2.DeleteGroupResponse)

ERASE = Rpc(PrivacyStub, "Erase", privacy_pb2.EraseResponse)
EXPORT_SUBJECT = Rpc(PrivacyStub, "ExportSubject", privacy_pb2.ExportSubjectResponse)

APPLY_SCHEMA = Rpc(SchemasStub, "Apply", schemas_pb2.ApplyResponse)
LIST_SCHEMA = Rpc(SchemasStub, "List", schemas_pb2.ListResponse)

INFO = Rpc(AdminStub, "Info", admin_pb2.InfoResponse)
BACKUP = Rpc(AdminStub, "Backup", admin_pb2.BackupResponse)
VERIFY = Rpc(AdminStub, "Verify", admin_pb2.VerifyResponse)
