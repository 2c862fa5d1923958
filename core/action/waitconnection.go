package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shevek/core/module"
	"shevek/core/value"
)

func runWaitForConnection(ctx context.Context, c *Call, o options) (Result, error) {
	if c.Check {
		return Result{Skipped: true, Data: &value.Map{}}, nil
	}
	start := time.Now()
	patience := max(o.seconds("connect_timeout"), time.Second)
	deadline := start.Add(o.seconds("delay") + o.seconds("timeout"))
	for pause := o.seconds("delay"); ; pause = o.seconds("sleep") {
		if err := sleep(ctx, pause); err != nil {
			return Result{}, err
		}
		err := c.ping(ctx, patience)
		data := value.NewMap(2).Set("elapsed", value.NewInt(int(time.Since(start).Seconds())))
		if err == nil {
			return Result{Data: data}, nil
		}
		if time.Now().Add(o.seconds("sleep")).After(deadline) {
			return failure(data.Set("msg", value.Str("timed out waiting for ping module test: "+err.Error()))), nil
		}
		if errors.Is(err, context.DeadlineExceeded) { // the host may be slow rather than gone
			patience = max(min(2*patience, time.Until(deadline)), time.Second)
		}
		if err := c.Node.Reset(); err != nil {
			return Result{}, err
		}
	}
}

func (c *Call) ping(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	res, err := c.Node.Module(ctx, module.Call{Name: "ping", Args: &value.Map{}})
	if err == nil && res.Failed {
		return errors.New("ping test failed")
	} else if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}
