// Package moduletest runs modules for their tests: in a temporary folder on each System, or on
// a Machine that the test describes.
//
// What the modules return is compared with Ansible by e2e/cases/module. The tests that use this
// package hold what Ansible has no say in.
package moduletest
