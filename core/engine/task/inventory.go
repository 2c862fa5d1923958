package task

import (
	"context"
)

// changeInventory carries out what the result asks for, unless the task has failed.
// Only then is it known whether that is a change.
func (it *itemRun) changeInventory(ctx context.Context) (err error) {
	if it.Result.Inventory == nil || it.Result.Failed {
		return nil
	}
	it.Result.Changed, err = it.Result.Inventory.Apply(it.Inventory, it.host)
	if err == nil {
		it.override(ctx)
	}
	return err
}
