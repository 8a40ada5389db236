access: public
pass_mark: 80
