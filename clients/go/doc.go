// Package quipu is the client of the Quipu event store.
//
// [Connect] gives a [Client], which any number of goroutines may share. Write with [Client.Append]
// or [Execute], read with [Client.Read], and follow with [Client.Subscribe] or [Client.Consume].
//
// Requests and responses are the generated messages of [quipu/quipuv1], whose comments describe
// every field. The usual ones have aliases here.
package quipu
