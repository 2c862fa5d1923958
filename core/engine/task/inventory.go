package task

import (
	"context"
)

// changeInventory carries out what the result asks for, unless the task has failed.
// Only then is it known whether that is a change.
func (a *itemRun) changeInventory(ctx context.Context) (err error) {
	if a.Result.Inventory == nil || a.Result.Failed {
		return nil
	}
	a.Result.Changed, err = a.Result.Inventory.Apply(a.Inventory, a.host)
	if err == nil {
		a.override(ctx)
	}
	return err
}
