package main

import "quipu"

type placement struct {
	CustomerID string `json:"customerId"`
	Email      string `json:"email"`
	SKU        string `json:"sku"`
	Price      string `json:"price"`
}

type payment struct {
	PaymentID string `json:"paymentId"`
}

var (
	orderPlaced    = quipu.EventType[placement]{Name: "OrderPlaced"}
	orderPaid      = quipu.EventType[payment]{Name: "OrderPaid"}
	orderCancelled = quipu.EventType[struct{}]{Name: "OrderCancelled"}
)

// A status is all that the decisions need to know of an order.
type status string

const (
	unplaced  status = ""
	placed    status = "placed"
	paid      status = "paid"
	cancelled status = "cancelled"
)

var order = quipu.Aggregate[status]{
	Evolve: func(now status, event *quipu.Event) (status, error) {
		switch event.Type {
		case orderPlaced.Name:
			return placed, nil
		case orderPaid.Name:
			return paid, nil
		case orderCancelled.Name:
			return cancelled, nil
		}
		return now, nil
	},
}

// A rejection says why a command is not carried out.
type rejection string

func (r rejection) Error() string { return string(r) }

const (
	errExists  rejection = "exists"
	errUnknown rejection = "unknown"
	errRefund  rejection = "refund"

	errIncomplete rejection = "a field of the body is missing or empty"
)

func place(now status, body placement) ([]*quipu.NewEvent, error) {
	if body.CustomerID == "" || body.Email == "" || body.SKU == "" || body.Price == "" {
		return nil, errIncomplete
	}
	if now != unplaced {
		return nil, errExists
	}
	return one(orderPlaced.New(body))
}

func pay(now status, body payment) ([]*quipu.NewEvent, error) {
	if body.PaymentID == "" {
		return nil, errIncomplete
	}
	switch now {
	case unplaced:
		return nil, errUnknown
	case paid, cancelled:
		return nil, errRefund
	}
	return one(orderPaid.New(body))
}

func cancel(now status, body struct{}) ([]*quipu.NewEvent, error) {
	switch now {
	case unplaced:
		return nil, errUnknown
	case paid:
		return nil, errRefund
	case cancelled:
		return nil, nil
	}
	return one(orderCancelled.New(body))
}

func one(event *quipu.NewEvent, err error) ([]*quipu.NewEvent, error) {
	return []*quipu.NewEvent{event}, err
}
