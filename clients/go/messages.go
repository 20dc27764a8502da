package quipu

import "quipu/quipuv1"

// The generated messages that most programs need.
type (
	AppendCondition  = quipuv1.AppendCondition
	AppendRequest    = quipuv1.AppendRequest
	AppendResponse   = quipuv1.AppendResponse
	Erasure          = quipuv1.Erasure
	Event            = quipuv1.Event
	GroupStart       = quipuv1.GroupStart
	Join             = quipuv1.Join
	NewEvent         = quipuv1.NewEvent
	Personal         = quipuv1.Personal
	Query            = quipuv1.Query
	QueryItem        = quipuv1.QueryItem
	ReadRequest      = quipuv1.ReadRequest
	ReadResponse     = quipuv1.ReadResponse
	StreamAppend     = quipuv1.StreamAppend
	SubscribeRequest = quipuv1.SubscribeRequest
)
