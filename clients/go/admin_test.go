package quipu_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	"quipu"
	"quipu/quipuv1"
)

func (*standIn) Backup(_ *quipuv1.BackupRequest, call quipuv1.Admin_BackupServer) error {
	call.Send(&quipuv1.BackupResponse{CopiedBytes: 1})
	return call.Send(&quipuv1.BackupResponse{Generation: &quipuv1.Generation{Number: 7}})
}

func (*standIn) Verify(_ *quipuv1.VerifyRequest, call quipuv1.Admin_VerifyServer) error {
	for range 2 {
		call.Send(&quipuv1.VerifyResponse{Problems: []*quipuv1.Problem{{Part: "log"}}})
	}
	return refusal(codes.DataLoss, quipuv1.Reason_REASON_DAMAGED)
}

func TestABackupShowsItsProgressAndGivesItsGeneration(t *testing.T) {
	reports := 0
	generation, err := connect(t, new(standIn).serve(t)).Backup(t.Context(), func(*quipuv1.BackupResponse) { reports++ })
	if err != nil || generation.GetNumber() != 7 || reports != 2 {
		t.Errorf("got %v and %v, after %d reports", generation, err, reports)
	}
}

func TestAFailedCheckGivesAllItsProblems(t *testing.T) {
	result, problems, err := connect(t, new(standIn).serve(t)).Verify(t.Context(), &quipuv1.VerifyRequest{}, nil)
	if result != nil || len(problems) != 2 || quipu.ReasonOf(err) != quipuv1.Reason_REASON_DAMAGED {
		t.Errorf("got %v, %v and %v", result, problems, err)
	}
}
