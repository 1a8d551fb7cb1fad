/* SPDX-License-Identifier: GPL-2.0 */
/* The QP transition commands, QUERY_QP and CONF_SPECIAL_QP. */
#ifndef HCASIM_COMMON_QP_COMMANDS_H
#define HCASIM_COMMON_QP_COMMANDS_H

#include "hcr.h"

/* 2RST_QP is not among them, since only InfiniHost gives it an output. */
#define QP_TRANSITION_COMMANDS							\
	COMMAND(RST2INIT_QP, cmd_rst2init_qp, INITIALIZED, .in = 0x200),	\
	COMMAND(INIT2INIT_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(INIT2RTR_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(RTR2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(RTS2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(SQERR2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(RTS2SQD_QP, cmd_modify_qp, INITIALIZED),			\
	COMMAND(SQD2SQD_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(SQD2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),		\
	COMMAND(2ERR_QP, cmd_2err_qp, INITIALIZED),				\
	COMMAND(QUERY_QP, cmd_query_qp, INITIALIZED, .out = 0x200)

enum status cmd_rst2init_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_modify_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_2err_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_query_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_2rst_qp(struct hcasim *hca, struct command *cmd);

#endif
