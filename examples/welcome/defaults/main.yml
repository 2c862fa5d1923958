welcome_owner: the operations team
welcome_migrate: false
