# SPDX-License-Identifier: GPL-2.0
# A boot sector that copies blocks 1 to 64 of its disk to block 128, and says
# on the serial port whether the BIOS let it.
	.code16
	.equ	LOADED_AT, 0x7c00
	.equ	COM1, 0x3f8

start:	ljmp	$0, $LOADED_AT + flat - start
flat:	xor	%ax, %ax
	mov	%ax, %ds
	mov	$0x42, %ah			# extended read
	mov	$LOADED_AT + source - start, %si
	int	$0x13
	jc	report
	mov	$0x4300, %ax			# extended write
	mov	$LOADED_AT + copy - start, %si
	int	$0x13

report:	mov	$LOADED_AT + good - start, %si
	jnc	print
	mov	$LOADED_AT + bad - start, %si
print:	mov	$COM1, %dx
	cld
1:	lodsb
	out	%al, %dx
	cmp	$'\n', %al
	jne	1b
2:	hlt
	jmp	2b

	.macro	packet, block
	.word	16, 64, 0, 0x1000
	.quad	\block
	.endm
source:	packet	1
copy:	packet	128
good:	.ascii	"boot sector: copied\n"
bad:	.ascii	"boot sector: failed\n"

	.org	510
	.word	0xaa55
