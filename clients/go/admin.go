package quipu

import (
	"context"
	"iter"

	"quipu/quipuv1"
)

// Info describes the server and its store.
func (c *Client) Info(ctx context.Context) (*quipuv1.InfoResponse, error) {
	return unary(ctx, c, quipuv1.NewAdminClient(c.conn).Info, &quipuv1.InfoRequest{})
}

// Backup adds a generation to the server's backup folder. Progress may be nil.
func (c *Client) Backup(ctx context.Context, progress func(*quipuv1.BackupResponse)) (*quipuv1.Generation, error) {
	last, err := lastOf(responses(ctx, c, quipuv1.NewAdminClient(c.conn).Backup, &quipuv1.BackupRequest{}), progress)
	return last.GetGeneration(), err
}

// Verify checks the store. If it finds problems, it gives them with an error whose reason is
// REASON_DAMAGED. Progress may be nil.
func (c *Client) Verify(ctx context.Context, request *quipuv1.VerifyRequest, progress func(*quipuv1.VerifyResponse)) (*quipuv1.VerifyResult, []*quipuv1.Problem, error) {
	var problems []*quipuv1.Problem
	last, err := lastOf(responses(ctx, c, quipuv1.NewAdminClient(c.conn).Verify, request), func(response *quipuv1.VerifyResponse) {
		problems = append(problems, response.Problems...)
		if progress != nil {
			progress(response)
		}
	})
	return last.GetResult(), problems, err
}

// Erase destroys a subject's key, for good, and gives the receipt. It is safe to repeat.
func (c *Client) Erase(ctx context.Context, request *quipuv1.EraseRequest) (*quipuv1.EraseResponse, error) {
	return unary(ctx, c, quipuv1.NewPrivacyClient(c.conn).Erase, request)
}

// ExportSubject gives every event that has values sealed for a subject, and the subject's erasure
// if there was one. It gives no checkpoints.
func (c *Client) ExportSubject(ctx context.Context, request *quipuv1.ExportSubjectRequest) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		for response, err := range responses(ctx, c, quipuv1.NewPrivacyClient(c.conn).ExportSubject, request) {
			if err != nil {
				yield(Update{}, err)
				return
			}
			for update, err := range updates(response.Events, response.Erasures) {
				if !yield(update, err) || err != nil {
					return
				}
			}
		}
	}
}

// ApplySchema adds a document's rules to the store's, once the stored events are checked. Progress
// may be nil.
func (c *Client) ApplySchema(ctx context.Context, request *quipuv1.ApplyRequest, progress func(*quipuv1.ApplyResponse)) (*quipuv1.ApplyResult, error) {
	last, err := lastOf(responses(ctx, c, quipuv1.NewSchemasClient(c.conn).Apply, request), progress)
	return last.GetResult(), err
}

// ListSchema gives all of the store's rules.
func (c *Client) ListSchema(ctx context.Context) (*quipuv1.ListResponse, error) {
	return unary(ctx, c, quipuv1.NewSchemasClient(c.conn).List, &quipuv1.ListRequest{})
}

// SaveSnapshot keeps a stream's folded state. [Execute] does this by itself.
func (c *Client) SaveSnapshot(ctx context.Context, request *quipuv1.SaveSnapshotRequest) (*quipuv1.SaveSnapshotResponse, error) {
	return unary(ctx, c, c.store.SaveSnapshot, request)
}

// DropSnapshots deletes the snapshots of one kind.
func (c *Client) DropSnapshots(ctx context.Context, request *quipuv1.DropSnapshotsRequest) (*quipuv1.DropSnapshotsResponse, error) {
	return unary(ctx, c, c.store.DropSnapshots, request)
}

// ListGroups describes groups, in the byte order of their names.
func (c *Client) ListGroups(ctx context.Context, request *quipuv1.ListGroupsRequest) iter.Seq2[*quipuv1.ListGroupsResponse, error] {
	return responses(ctx, c, quipuv1.NewGroupsClient(c.conn).ListGroups, request)
}

// ResetGroup moves a group to another start, and forgets its parked events.
func (c *Client) ResetGroup(ctx context.Context, request *quipuv1.ResetGroupRequest) (*quipuv1.ResetGroupResponse, error) {
	return unary(ctx, c, quipuv1.NewGroupsClient(c.conn).ResetGroup, request)
}

// ReleaseParked retries or skips parked events, so that their streams go on.
func (c *Client) ReleaseParked(ctx context.Context, request *quipuv1.ReleaseParkedRequest) (*quipuv1.ReleaseParkedResponse, error) {
	return unary(ctx, c, quipuv1.NewGroupsClient(c.conn).ReleaseParked, request)
}

// DeleteGroup forgets a group, and ends its members.
func (c *Client) DeleteGroup(ctx context.Context, request *quipuv1.DeleteGroupRequest) (*quipuv1.DeleteGroupResponse, error) {
	return unary(ctx, c, quipuv1.NewGroupsClient(c.conn).DeleteGroup, request)
}

// lastOf runs a long call to its end, and shows each response to progress.
func lastOf[Response any](all iter.Seq2[*Response, error], progress func(*Response)) (last *Response, err error) {
	for last, err = range all {
		if err == nil && progress != nil {
			progress(last)
		}
	}
	return last, err
}
